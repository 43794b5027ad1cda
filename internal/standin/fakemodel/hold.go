package fakemodel

import (
	"context"
	"sync"
)

// hold is a named point in a reply at which its stream waits.
type hold struct {
	reached, released chan struct{}
	reach, release    func()
}

// Release lets the streams that wait at the named hold go on. It lasts: streams
// that come to the hold later do not wait.
func (s *Server) Release(name string) { s.hold(name).release() }

// Held returns a channel that is closed once a stream has come to the named hold.
func (s *Server) Held(name string) <-chan struct{} { return s.hold(name).reached }

func (s *Server) hold(name string) *hold {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, ok := s.holds[name]
	if !ok {
		h = &hold{reached: make(chan struct{}), released: make(chan struct{})}
		h.reach = sync.OnceFunc(func() { close(h.reached) })
		h.release = sync.OnceFunc(func() { close(h.released) })
		s.holds[name] = h
	}
	return h
}

func (h *hold) wait(ctx context.Context) {
	h.reach()
	select {
	case <-h.released:
	case <-ctx.Done():
	}
}
