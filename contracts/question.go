package contracts

import "encoding/json"

// QuestionID names a [Question].
type QuestionID string

// QuestionKind says what a [Question] is for.
type QuestionKind string

// The kinds of question.
const (
	// QuestionOpen takes one of its choices, or any other text.
	QuestionOpen QuestionKind = "question"
	// QuestionApproval takes a [Decision] about a call.
	QuestionApproval QuestionKind = "approval"
	// QuestionGate is a workflow's. It takes yes, no, or a reason to go back.
	QuestionGate QuestionKind = "gate"
)

// Question is something that an agent waits for a person to answer. A session has one at a time.
type Question struct {
	ID      QuestionID      `json:"id"`
	Kind    QuestionKind    `json:"kind" enum:"question,approval,gate"`
	Text    string          `json:"text"`
	Choices []string        `json:"choices,omitempty"`
	CallID  string          `json:"callId" doc:"With tool and input, that of the call that waits. A gate has none."`
	Tool    string          `json:"tool"`
	Input   json.RawMessage `json:"input,omitempty"`
	Subagent
}

// Decision is the answer to an approval.
type Decision string

// The decisions.
const (
	DecisionOnce Decision = "once"
	// DecisionAlways approves every later call of the same tool in the session too.
	DecisionAlways Decision = "always"
	DecisionNo     Decision = "no"
)

// AnswerRequest answers a session's open question.
type AnswerRequest struct {
	QuestionID QuestionID `json:"questionId,omitempty" pattern:"^[a-z0-9_]{0,100}$" doc:"If set, the answer is refused unless this is the open question."`
	Text       string     `json:"text" doc:"For a question: a choice, its number from 1, or any text; 64 KiB at most. For an approval: yes, always or no; other text means no, and the agent reads it. For a gate: yes, perhaps with a remark after a comma; no, which stops the workflow; or a reason, with which it goes back."`
}

// MaxAnswerBytes bounds an answer.
const MaxAnswerBytes = 64 << 10

// Answer is the data of [EventQuestionAnswered].
type Answer struct {
	QuestionID QuestionID `json:"questionId"`
	Decision   Decision   `json:"decision,omitempty" enum:"once,always,no" doc:"Only for an approval or a gate, whose yes is once."`
	Text       string     `json:"text,omitempty"`
	By         Author     `json:"by"`
}

// QuestionDropped is the data of [EventQuestionDropped].
type QuestionDropped struct {
	QuestionID QuestionID `json:"questionId"`
}
