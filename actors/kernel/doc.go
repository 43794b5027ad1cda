// Package kernel makes Proto.Actor's virtual actors durable.
//
// Proto.Actor gives mailboxes, placement and supervision, but promises neither
// one activation of an actor nor one delivery of a message. The kernel adds
// both, on PostgreSQL, and is the only package that imports the library.
//
// # A command's life
//
// A handler gets its actor's state and a command, changes the state, and notes
// in a [Step] what must follow: writes, events, commands to others, timers.
// The kernel saves all of that in one transaction, together with the steps of
// whichever other actors are ready. Only then does it publish the events, hand
// over the commands, start or cancel jobs, and answer.
//
// # Once, and in order
//
// Each activation raises its actor's fence, and each commit checks it, so an
// activation that has been replaced cannot write. It cannot refuse a command or
// find nothing to do either, since the fence is checked for those answers too.
//
// A command from [Ask] has an id. Its answer is saved with its effects, and a
// retry gets that answer, unless the command is [Repeatable]. A command from
// [Step.Send] is a row of the outbox that the receiver's commit deletes. Commands
// from one actor to another arrive in the order in which they were sent.
//
// # Slow work
//
// A handler never waits for the outside world. It leaves state that says what
// is owed, and [Definition.Owed] turns that state into jobs. The kernel runs
// each as a supervised child of the actor for as long as it is owed. Every run
// has a deadline, after which the job is reported as failed.
//
// # Several nodes
//
// After [Kernel.Join] the library places each actor on one of the nodes that a
// [Membership] names, and moves it when they change. For a moment two nodes may
// disagree, and a paused one for longer, so the fence still decides. A job reports
// to the activation that started it, and [ClaimOf] and [Kernel.Confirm] extend the
// fence to what the job does outside. Each node sweeps for its own actors.
//
// # Crashes
//
// Nothing lives only in memory. After a start, and from time to time, the
// kernel wakes the actors that owe work or have commands in the outbox. An
// actor whose commit fails, or may have failed, drops its state and loads it
// again. A database outage delays commands and loses none. A command that its
// receiver cannot handle is set aside, logged, and counted by [Kernel.Backlog].
package kernel
