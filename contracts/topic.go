package contracts

import "strings"

// Topic names a stream of events: its kind, then a colon and an id; or else [AppTopic].
type Topic string

// TopicKind is the part of a topic before the colon.
type TopicKind string

// The kinds of topic.
const (
	TopicOrganization TopicKind = "organization"
	TopicHistory      TopicKind = "history"
	TopicUsage        TopicKind = "usage"
	TopicRepository   TopicKind = "repository"
	TopicSchedules    TopicKind = "schedules"
	TopicTask         TopicKind = "task"
	TopicSession      TopicKind = "session"
	TopicSandbox      TopicKind = "sandbox"
	TopicPresence     TopicKind = "presence"
	TopicUser         TopicKind = "user"
)

// AppTopic has an [AppSnapshot] as its snapshot.
const AppTopic Topic = "app"

// OrganizationTopic has an [OrganizationSnapshot] as its snapshot.
func OrganizationTopic(id OrganizationID) Topic { return topic(TopicOrganization, id) }

// HistoryTopic has a [HistorySnapshot] as its snapshot.
func HistoryTopic(id OrganizationID) Topic { return topic(TopicHistory, id) }

// UsageTopic has a [UsageChanged] as its snapshot.
func UsageTopic(id OrganizationID) Topic { return topic(TopicUsage, id) }

// RepositoryTopic has a [RepositorySnapshot] as its snapshot.
func RepositoryTopic(id RepositoryID) Topic { return topic(TopicRepository, id) }

// SchedulesTopic has a [SchedulesChanged] as its snapshot.
func SchedulesTopic(id RepositoryID) Topic { return topic(TopicSchedules, id) }

// TaskTopic has a [Task] as its snapshot.
func TaskTopic(id TaskID) Topic { return topic(TopicTask, id) }

// SessionTopic has a [SessionSnapshot] as its snapshot.
func SessionTopic(id SessionID) Topic { return topic(TopicSession, id) }

// SandboxTopic has a [SandboxSnapshot] as its snapshot.
func SandboxTopic(id SandboxID) Topic { return topic(TopicSandbox, id) }

// PresenceTopic has a [Presence] as its snapshot. Following it is what makes one a watcher of the task.
func PresenceTopic(id TaskID) Topic { return topic(TopicPresence, id) }

// UserTopic has a [User] as its snapshot. Only that user may follow it.
func UserTopic(id UserID) Topic { return topic(TopicUser, id) }

func topic[ID ~string](kind TopicKind, id ID) Topic { return Topic(string(kind) + ":" + string(id)) }

// Split returns the topic's kind and id.
func (t Topic) Split() (TopicKind, string) {
	kind, id, _ := strings.Cut(string(t), ":")
	return TopicKind(kind), id
}

// SubscriptionOp is what a [SubscriptionRequest] asks for.
type SubscriptionOp string

// The operations of the websocket.
const (
	OpSubscribe   SubscriptionOp = "subscribe"
	OpUnsubscribe SubscriptionOp = "unsubscribe"
	// OpPing is answered with [EventPong]. It is for browsers, which hide a socket's own pings from the page.
	OpPing SubscriptionOp = "ping"
)

// SubscriptionRequest is a frame from a client. Every frame from the server is an array of [Event].
type SubscriptionRequest struct {
	Op    SubscriptionOp `json:"op"`
	Topic Topic          `json:"topic,omitempty"`
	After *int64         `json:"after,omitempty" doc:"Asks for the events that follow this seq, in place of a snapshot."`
}

// SubscriptionError is the data of [EventError].
type SubscriptionError struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}
