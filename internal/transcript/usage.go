package transcript

import (
	"fmt"

	"github.com/foundry-agents/foundry/contracts"
)

// UsageText is empty if no tokens have been counted.
func UsageText(usage contracts.Usage) string {
	if usage.InputTokens+usage.OutputTokens == 0 {
		return ""
	}
	return fmt.Sprintf("%d tokens in (%d cached), %d out; cost %s", usage.InputTokens, usage.CachedTokens, usage.OutputTokens, CostText(usage))
}

// CostText is empty if no tokens have been counted.
func CostText(usage contracts.Usage) string {
	switch cost := usage.CostUSD; {
	case cost == nil && usage.InputTokens+usage.OutputTokens == 0:
		return ""
	case cost == nil:
		return "unknown"
	case *cost > 0 && *cost < 0.1:
		return fmt.Sprintf("$%.4f", *cost)
	default:
		return fmt.Sprintf("$%.2f", *cost)
	}
}
