package sandbox

import (
	"context"
	"errors"
	"fmt"
)

// Try makes a sandbox, greets its guest, and destroys it. No server may be sweeping the driver's sandboxes.
func Try(ctx context.Context, driver Driver) (err error) {
	handle := Handle{ID: "trial"}
	defer func() { err = errors.Join(err, driver.Destroy(context.WithoutCancel(ctx), handle)) }()
	if handle.ExternalID, err = driver.Create(ctx, Spec{ID: handle.ID}); err != nil {
		return err
	}
	conn, err := driver.Attach(ctx, handle)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := greet(ctx, conn, 1); err != nil {
		return fmt.Errorf("greet the guest: %w", err)
	}
	return nil
}
