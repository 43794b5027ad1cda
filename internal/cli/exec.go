package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/integrations/model"
	"github.com/foundry-agents/foundry/internal/agent"
	"github.com/foundry-agents/foundry/internal/config"
	"github.com/foundry-agents/foundry/internal/solo"
)

// execFlags are those of `foundry exec` that a [solo.Turn] does not take as they are.
type execFlags struct {
	model, resume string
	files         attachments
}

// needPrompt is false for a conversation that is only resumed.
func (f execFlags) needPrompt() bool { return f.resume == "" || len(f.files) > 0 }

func (c *cli) localExecCommand() *cobra.Command {
	var flags execFlags
	turn := solo.Turn{Dir: ".", Permissions: contracts.ReadWrite}
	command := c.local("exec [PROMPT]", "Run the agent in the current folder, with no server",
		func(ctx context.Context, args []string) error { return c.execHere(ctx, turn, flags, args) })
	command.Long = command.Short + ".\n\nThere is no sandbox: a command can do whatever you can. By default you are asked before each one.\n\n" +
		messageHelp("PROMPT") + "\nWith --resume it may be left out."
	command.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		switch {
		case len(args) == 0 && !c.edit && flags.needPrompt() && !isTerminal(c.Stdin) && (!isFed(c.Stdin) || slices.Contains(flags.files, "/dev/stdin")):
			return errors.New("PROMPT is missing")
		case len(flags.files) > contracts.MaxAttachments:
			return fmt.Errorf("there are %d attachments, and the limit is %d; put them in one archive", len(flags.files), contracts.MaxAttachments)
		case slices.Contains(args, "-") && slices.Contains(flags.files, "/dev/stdin"):
			return errors.New("stdin can be the prompt or an attachment, but not both")
		case slices.ContainsFunc(turn.Pass, func(name string) bool { return strings.Contains(name, "=") }):
			return errors.New("--pass-env takes the name of a variable that you have set, with no value")
		}
		turn.Routes, err = model.ParseRoutes(flags.model)
		return err
	}
	levelFlag(command, &turn.Permissions, " (default: read-write)")
	set := flags.files.flag(c.editorFlag(command)).Flags()
	pathFlag(command, &turn.Dir, "dir", "work in this `folder`, which is created if it is missing")
	set.StringVar(&flags.model, "model", "", "model routes in failover order, as PROVIDER/MODEL,… (default: the record's, or else FOUNDRY_MODEL)")
	set.BoolVar(&turn.Trust, "trust", false, "run the hooks and MCP servers of the folder's .foundry/config.toml")
	set.StringSliceVar(&turn.Pass, "pass-env", nil, "give commands the variable of this `name`, though it looks like a credential; may be repeated")
	pathFlag(command, &turn.RecordFile, "record", "save the conversation to this `file` at each step")
	pathFlag(command, &flags.resume, "resume", "go on from the record in this `file`")
	return command
}

func (c *cli) execHere(ctx context.Context, turn solo.Turn, flags execFlags, args []string) (err error) {
	if err := c.readModels(&turn, flags.model); err != nil {
		return err
	}
	if err := c.readInput(ctx, &turn, flags, args); err != nil {
		return err
	}
	if err := checkRecordFile(turn.RecordFile, flags.resume); err != nil {
		return err
	}
	for _, name := range turn.Pass {
		if c.Getenv(name) == "" {
			c.notef("! %s has no value, so --pass-env has nothing to pass. Is it exported?", name)
		}
	}
	stdinUsed := c.stdinRead || slices.Contains(flags.files, "/dev/stdin")
	if !stdinUsed && isFed(c.Stdin) {
		c.notef("! Stdin is not read. To send it to the agent, add --attach /dev/stdin, or give - as the prompt.")
	}
	person := c.newPerson(stdinUsed)
	defer person.leave()
	printer := c.newExecPrinter()
	turn.Environ, turn.Show, turn.Ask = c.Environ, printer.print, person.ask
	if err = turn.Run(ctx); err != nil && printer.outcome == contracts.TurnFailed {
		return fmt.Errorf("%w\n%s", err, wayToResume(turn.RecordFile))
	}
	return err
}

// wayToResume says how a failed turn gets the further message that the agent's errors ask for.
func wayToResume(recordFile string) string {
	if recordFile == "" {
		return "The conversation was not saved. A run with --record FILE can be continued."
	}
	return fmt.Sprintf("The conversation is saved in %s. To go on, add --resume with that file, and give a new prompt or none.", recordFile)
}

func (c *cli) readModels(turn *solo.Turn, routes string) error {
	settings, err := config.Load(config.Flags{Home: c.home, Model: routes}, c.Getenv)
	if err != nil {
		return err
	}
	for _, warning := range settings.Warnings {
		c.notef("! %s", warning)
	}
	turn.Withhold = settings.KeyVariables()
	turn.Limits = agent.Limits(settings.Agent)
	turn.Models, err = c.Models(settings)
	return err
}

func (c *cli) readInput(ctx context.Context, turn *solo.Turn, flags execFlags, args []string) (err error) {
	if turn.Resume, err = readRecord(flags.resume); err != nil {
		return err
	}
	for _, path := range flags.files {
		content, err := readAttachment(path)
		if err != nil {
			return err
		}
		turn.Attachments = append(turn.Attachments, solo.Attachment{Name: filepath.Base(path), Content: content})
	}
	if len(args) == 0 && !c.edit && !flags.needPrompt() {
		return nil
	}
	if turn.Prompt, err = c.message(ctx, "PROMPT", args); err == nil && strings.TrimSpace(turn.Prompt) == "" {
		err = errors.New("the prompt is empty; say what the agent should do")
	}
	return err
}

// checkRecordFile keeps --record from replacing any file but the one that is resumed.
func checkRecordFile(path, resumed string) error {
	existing, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // Either it is new, or the first saving reports the cause.
	}
	if same, err := os.Stat(resumed); err == nil && os.SameFile(existing, same) && existing.Mode().IsRegular() {
		return nil
	}
	return fmt.Errorf("%s exists; to go on from it add --resume with the same file, or else remove it or choose another name", path)
}
