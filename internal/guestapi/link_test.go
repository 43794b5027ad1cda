package guestapi_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/yamux"

	"github.com/foundry-agents/foundry/internal/guestapi"
)

func TestAGreetingIsReadToItsEndAndNoFurther(t *testing.T) {
	stream := bytes.NewBufferString(`{"version":1,"epoch":7,"addedLater":true}` + "\nframes")

	hello, err := guestapi.ReadGreeting[guestapi.Hello](stream)

	if err != nil || hello != (guestapi.Hello{Version: 1, Epoch: 7}) || stream.String() != "frames" {
		t.Errorf("read %+v (%v) and left %q", hello, err, stream)
	}
}

func TestABadGreetingIsAnError(t *testing.T) {
	for name, text := range map[string]string{
		"cut short": `{"version":1}`,
		"not JSON":  "hello\n",
		"too long":  `{"bootId":"` + strings.Repeat("x", 5000) + "\"}\n",
	} {
		if welcome, err := guestapi.ReadGreeting[guestapi.Welcome](strings.NewReader(text)); err == nil {
			t.Errorf("a greeting that is %s is read as %.50v", name, welcome)
		}
	}
}

// Guests outlive an upgrade of the server, so this text never changes.
func TestTheFirstVersionsMessagesKeepTheirForm(t *testing.T) {
	for text, message := range map[string]any{
		`{"version":1,"refusal":"no","bootId":"b","gateway":"g","runtimeDir":"/r"}`: guestapi.Welcome{
			Version: 1, Refusal: "no", BootID: "b", Gateway: "g", RuntimeDir: "/r",
		},
		`{"id":"1","spec":{"args":["cat"],"env":["A=1"],"stdin":"eA==","timeout":1000000000,"combined":true,"keep":2,"live":true},"from":[3,4]}`: guestapi.Call{
			ID: "1", From: [2]int64{3, 4},
			Spec: guestapi.Spec{Args: []string{"cat"}, Env: []string{"A=1"}, Stdin: []byte("x"), Timeout: time.Second, Combined: true, Keep: 2, Live: true},
		},
	} {
		encoded, err := json.Marshal(message)
		if diff := cmp.Diff(text, string(encoded)); err != nil || diff != "" {
			t.Errorf("%T (%v) (-want +got):\n%s", message, err, diff)
		}
	}
}

func TestClosingAStreamReleasesItsReader(t *testing.T) {
	ours, theirs := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, theirs) }()
	session, err := yamux.Client(ours, guestapi.Multiplexing())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	conn, err := session.Open()
	if err != nil {
		t.Fatal(err)
	}
	stream := guestapi.Stream{Conn: conn}

	go stream.Close()

	if _, err := stream.Read(make([]byte, 1)); err == nil || session.IsClosed() {
		t.Errorf("the read gave %v, want it ended by the stream's own close", err)
	}
}
