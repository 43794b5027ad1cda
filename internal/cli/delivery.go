package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
	"github.com/foundry-agents/foundry/internal/plain"
)

func (c *cli) deliveryCommand() *cobra.Command {
	return group("delivery", "Look at GitHub's webhook deliveries",
		c.listDeliveriesCommand(),
		c.remote("view DELIVERY", "Show what has become of a delivery", func(ctx context.Context, api *client.Client, args []string) error {
			delivery, err := api.Delivery(ctx, contracts.DeliveryID(args[0]))
			if err != nil {
				return err
			}
			return show(c, delivery, deliveryRows)
		}),
		c.remote("body DELIVERY", "Print a delivery's body as it arrived", c.printDeliveryBody),
		c.remote("replay DELIVERY", "Process a delivery again", c.replayDelivery),
	)
}

func (c *cli) listDeliveriesCommand() *cobra.Command {
	var (
		filter client.DeliveryFilter
		limit  *int
	)
	command := c.inOrganization("list", "List the deliveries, newest first", func(ctx context.Context, api *client.Client, organization string) error {
		filter.Organization = organization
		deliveries, err := newest(c, api.Deliveries(ctx, filter), *limit)
		if err != nil {
			return err
		}
		return showList(c, deliveries, "There are no such deliveries.",
			[]string{"DELIVERY", "RECEIVED", "EVENT", "REPOSITORY", "STATUS"}, func(d contracts.Delivery) []string {
				return []string{string(d.ID), c.when(d.ReceivedAt), eventWords(d), d.Repository, strings.TrimSuffix(string(d.Status)+": "+d.Error, ": ")}
			})
	})
	command.Flags().Func("status", "only those with this `status`: pending, processed, ignored or failed", func(text string) error {
		switch filter.Status = contracts.DeliveryStatus(text); filter.Status {
		case contracts.DeliveryPending, contracts.DeliveryProcessed, contracts.DeliveryIgnored, contracts.DeliveryFailed:
			return nil
		}
		return errors.New("it is pending, processed, ignored or failed")
	})
	completeFlag(command, "status", oneOf(contracts.DeliveryPending, contracts.DeliveryProcessed, contracts.DeliveryIgnored, contracts.DeliveryFailed))
	limit = limitFlag(command)
	return command
}

func (c *cli) printDeliveryBody(ctx context.Context, api *client.Client, args []string) error {
	body, err := api.DeliveryBody(ctx, contracts.DeliveryID(args[0]))
	if err != nil {
		return err
	}
	defer body.Close()
	if !isTerminal(c.Stdout) {
		_, err = io.Copy(c.Stdout, body)
		return err
	}
	text, err := io.ReadAll(body)
	fmt.Fprintln(c.Stdout, plain.Printable(string(text)))
	return err
}

func (c *cli) replayDelivery(ctx context.Context, api *client.Client, args []string) error {
	delivery, err := api.ReplayDelivery(ctx, contracts.DeliveryID(args[0]))
	if err != nil {
		return err
	}
	if err := show(c, delivery, deliveryRows); err != nil || delivery.Status != contracts.DeliveryFailed {
		return err
	}
	return fmt.Errorf("the delivery has failed again: %s", delivery.Error)
}

func eventWords(d contracts.Delivery) string { return strings.TrimSuffix(d.Event+"."+d.Action, ".") }

func deliveryRows(d contracts.Delivery) [][]string {
	return present([][]string{
		{"Delivery", string(d.ID)},
		{"Received", clock(d.ReceivedAt)},
		{"Event", eventWords(d)},
		{"Repository", d.Repository},
		{"Status", string(d.Status)},
		{"Error", d.Error},
	})
}
