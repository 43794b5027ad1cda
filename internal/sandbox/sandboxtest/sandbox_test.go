package sandboxtest_test

import (
	"os"
	"testing"

	"github.com/foundry-agents/foundry/internal/sandbox/sandboxtest"
)

func TestASandboxLeavesNothingBehind(t *testing.T) {
	temp := sandboxtest.Mount(t)
	t.Setenv("TMPDIR", temp)

	t.Run("with a server still running", func(t *testing.T) {
		s := sandboxtest.New(t, sandboxtest.Options{})
		ping, pong := s.NewSignal(), s.NewSignal()
		s.Run("(" + ping.WaitCommand() + "; " + pong.SendCommand() + "; sleep infinity) &")
		ping.Send()
		pong.Wait()
	})

	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("the temporary folder holds %v (%v), want nothing", left, err)
	}
}
