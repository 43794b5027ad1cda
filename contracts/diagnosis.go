package contracts

import "slices"

// Diagnosis is what `foundry doctor` has found.
type Diagnosis struct {
	Running  bool      `json:"running" doc:"Whether a running server made the checks. If not, the command did, on the settings that it found."`
	Findings []Finding `json:"findings"`
}

// Failed reports whether any check has.
func (d Diagnosis) Failed() bool {
	return slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Status == FindingFailed })
}

// Finding is one outcome of a check. A check may have several.
type Finding struct {
	Check   string        `json:"check" doc:"Its name, such as database or github-webhook. Later releases add others."`
	Subject string        `json:"subject,omitempty" doc:"Which provider, account, repository or route it is about, if the check has several."`
	Status  FindingStatus `json:"status" enum:"ok,warning,failed,skipped"`
	Detail  string        `json:"detail" doc:"What was found, or why the check was skipped."`
	Fix     string        `json:"fix,omitempty" doc:"What to do about it. Only a finding that is ok has none."`
}

// FindingStatus says how a check has ended.
type FindingStatus string

// The statuses. Tasks run despite a warning.
const (
	FindingOK      FindingStatus = "ok"
	FindingWarning FindingStatus = "warning"
	FindingFailed  FindingStatus = "failed"
	FindingSkipped FindingStatus = "skipped"
)
