package contracts

// Status describes the server.
type Status struct {
	Version               string            `json:"version"`
	SandboxProviderID     SandboxProviderID `json:"sandboxProviderId" doc:"The default one."`
	SandboxProviderReason string            `json:"sandboxProviderReason" doc:"Why that is the default."`
	Problems              []string          `json:"problems" doc:"What the operator has to see to, each with the next step."`
	Notices               []string          `json:"notices,omitempty" doc:"What the machine lacks, though tasks run without it."`
}
