package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/contracts/client"
)

const drainPoll = 500 * time.Millisecond

func (c *cli) nodeCommand() *cobra.Command {
	return group("node", "See the servers of a cluster, and take one out of it",
		c.remote("list", "List the nodes, and the sandboxes on each", func(ctx context.Context, api *client.Client, _ []string) error {
			nodes, err := api.Nodes(ctx)
			if err != nil {
				return err
			}
			return show(c, nodes, nodeRows)
		}),
		c.drainCommand())
}

func nodeRows(nodes []contracts.Node) [][]string {
	return tableOf(nodes, []string{"NODE", "NAME", "ADDRESS", "STATUS", "SANDBOXES", "AWAKE", "VERSION"}, func(n contracts.Node) []string {
		status := string(n.Status)
		if n.Status == contracts.NodeStopped || n.Status == contracts.NodeSilent {
			status += " since " + clock(n.SeenAt)
		}
		return []string{string(n.ID), n.Name, cmp.Or(n.Address, "-"), status, strconv.Itoa(n.Sandboxes), fmt.Sprintf("%d of %d", n.Awake, n.Capacity), n.Version}
	})
}

func (c *cli) drainCommand() *cobra.Command {
	var (
		cancel, noWait bool
		timeout        time.Duration
	)
	command := c.remote("drain NODE", "Move a node's work to the others, so that its machine can go", func(ctx context.Context, api *client.Client, args []string) error {
		request := api.Drain
		if cancel {
			request = api.CancelDrain
		}
		node, err := request(ctx, args[0])
		if err == nil && !cancel && !noWait {
			node, err = c.awaitDrained(ctx, api, node.ID, timeout)
		}
		if err != nil {
			return err
		}
		return show(c, node, func(node contracts.Node) [][]string { return nodeRows([]contracts.Node{node}) })
	})
	command.Long = "The node takes no new work. Each task with a local or Docker sandbox on it saves its work when it is next at rest, and is rebuilt\n" +
		"on another node. The command returns when none is left. A restart needs no drain, and ends one.\n\nNODE is an id, a name or an address."
	command.Flags().BoolVar(&cancel, "cancel", false, "have the node take work again")
	command.Flags().BoolVar(&noWait, "no-wait", false, "return once the drain has begun")
	command.Flags().DurationVar(&timeout, "timeout", 0, "stop waiting after this long, with exit code 4; the drain goes on")
	return command
}

// awaitDrained polls, since no topic carries the nodes. It looks only after a pause, in which every node hears of the drain.
func (c *cli) awaitDrained(ctx context.Context, api *client.Client, id contracts.NodeID, timeout time.Duration) (none contracts.Node, _ error) {
	c.progress("Waiting for the node's tasks to move")
	began, left := time.Now(), -1
	for pause := 2 * drainPoll; ; pause = drainPoll {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return none, ctx.Err()
		}
		nodes, err := api.Nodes(ctx)
		if err != nil {
			return none, err
		}
		i := slices.IndexFunc(nodes, func(n contracts.Node) bool { return n.ID == id })
		switch {
		case i < 0:
			return none, fmt.Errorf("%s has left the cluster", id)
		case nodes[i].Status != contracts.NodeDraining:
			return none, fmt.Errorf("%s is %s now, so the drain has ended; sandboxes left on it: %d", id, nodes[i].Status, nodes[i].Sandboxes)
		case nodes[i].Sandboxes == 0:
			c.notef("%s can be stopped. If it is not to return, end its owner's token with `foundry token revoke %s`.", id, nodes[i].TokenID)
			return nodes[i], nil
		case timeout > 0 && time.Since(began) >= timeout:
			return none, exitError{exitTimedOut, fmt.Errorf("the drain goes on; sandboxes left on %s: %d, with the tasks %v. "+
				"A task stays while it is at work, has a terminal or a port open, or cannot save its work", id, nodes[i].Sandboxes, nodes[i].Remaining)}
		case nodes[i].Sandboxes != left:
			left = nodes[i].Sandboxes
			c.notef("Sandboxes left on %s: %d, with the tasks %v", id, left, nodes[i].Remaining)
		}
	}
}
