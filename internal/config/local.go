package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// localValues is the shape of [sandboxProviders.local].
type localValues struct {
	Mounts        []string `toml:"mounts"`
	Path          []string `toml:"path"`
	CopySnapshots bool     `toml:"copySnapshots"`
	limitValues
}

// limitValues are each a number or a string.
type limitValues struct {
	Memory    any `toml:"memory"`
	Processes any `toml:"processes"`
	CPUs      any `toml:"cpus"`
}

// SandboxLimits bound one sandbox. Zero is no limit.
type SandboxLimits struct {
	MemoryBytes int64
	Processes   int
	CPUs        float64
}

func limitSettings(c *SandboxLimits, provider string, file limitValues) []setting {
	limits := []setting{
		{
			key: "memory", inFile: asText(file.Memory), fallback: "8GiB", store: into(&c.MemoryBytes, orNone(parseMemory)),
			meaning: "one sandbox's [memory](reference/isolation.md#limits), in `MiB` or `GiB` from `64MiB`, or `none`",
		},
		{
			key: "processes", inFile: asText(file.Processes), fallback: "8192", store: into(&c.Processes, orNone(parseProcesses)),
			meaning: "its processes and threads, from 64, or `none`",
		},
		{
			key: "cpus", inFile: asText(file.CPUs), fallback: "8", store: into(&c.CPUs, orNone(parseCPUs)),
			meaning: "its cores' worth of CPU time, from 0.1, or `none`",
		},
	}
	for i, limit := range limits {
		limits[i].key, limits[i].variable = provider+"."+limit.key, strings.ToUpper("FOUNDRY_"+provider+"_"+limit.key)
	}
	return limits
}

// orNone lets a limit be switched off.
func orNone[T any](parse func(string) (T, error)) func(string) (T, error) {
	return func(value string) (limit T, err error) {
		if value == "none" {
			return limit, nil
		}
		if limit, err = parse(value); err != nil {
			err = fmt.Errorf(`%w, or "none"`, err)
		}
		return limit, err
	}
}

// The lower bounds below leave room for the guest and git. The upper ones are within the kernel's.

func parseMemory(value string) (int64, error) {
	for unit, size := range map[string]float64{"MiB": 1 << 20, "GiB": 1 << 30} {
		number, hasUnit := strings.CutSuffix(value, unit)
		count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if bytes := count * size; hasUnit && err == nil && bytes >= 64<<20 && bytes <= 1<<60 {
			return int64(bytes), nil
		}
	}
	return 0, errors.New(`write a size in MiB or GiB, of 64MiB or more, such as "8GiB"`)
}

func parseProcesses(value string) (int, error) {
	if count, err := strconv.Atoi(value); err == nil && count >= 64 && count <= 4_000_000 {
		return count, nil
	}
	return 0, errors.New("write a whole number from 64 to 4000000")
}

func parseCPUs(value string) (float64, error) {
	if count, err := strconv.ParseFloat(value, 64); err == nil && count >= 0.1 && count <= 10_000 {
		return count, nil
	}
	return 0, errors.New("write a number of cores from 0.1 to 10000")
}
