package hub

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"nhooyr.io/websocket"
	"pgregory.net/rapid"

	"github.com/foundry-agents/foundry/contracts"
	"github.com/foundry-agents/foundry/internal/check"
)

func TestAnEventIsEncodedAsTheLibraryWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		event := contracts.Event{
			Topic: contracts.Topic(rapid.String().Draw(t, "topic")), Seq: rapid.Int64().Draw(t, "seq"),
			Type: contracts.EventType(rapid.String().Draw(t, "type")), Data: json.RawMessage(`{"text":"\u0000"}`),
			Time: time.UnixMicro(rapid.Int64Range(0, 1<<52).Draw(t, "time")).UTC(),
		}
		var decoded contracts.Event
		err := json.Unmarshal(encode(event)[0], &decoded)
		got, _ := json.Marshal(decoded)
		if want, _ := json.Marshal(event); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %s and %v, want %s", got, err, want)
		}
	})
}

func TestAFrameHasTheHeaderOfItsSize(t *testing.T) {
	sizes := []int{3, 125, 126, 65535, 65536, 3 * frameBytes}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c := &connection{hub: &Hub{metrics: newMetrics(nil)}}
		socket, err := websocket.Accept(upgrade{ResponseWriter: w, wire: &c.wire}, r, nil)
		if err != nil {
			return
		}
		defer socket.Close(websocket.StatusNormalClosure, "")
		for _, size := range sizes {
			f := newFrame()
			f.add(bytes.Repeat([]byte("1"), size-2))
			_ = c.send(f)
		}
	}))
	defer server.Close()
	socket, _, err := websocket.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // The library owns the body.
	check.NoError(t, err)
	defer socket.CloseNow()
	socket.SetReadLimit(-1)
	for _, size := range sizes {
		kind, got, err := socket.Read(t.Context())
		if want := "[" + strings.Repeat("1", size-2) + "]"; err != nil || kind != websocket.MessageText || string(got) != want {
			t.Fatalf("got %d bytes of %v and %v, want the %d of the frame", len(got), kind, err, size)
		}
	}
}
