package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foundry-agents/foundry/contracts"
)

// savable are the settings that a running server can take, in the order in which they are shown.
var savable = []contracts.SettingKey{
	contracts.SettingGitHubToken, contracts.SettingWebhookSecret,
	contracts.SettingAnthropicKey, contracts.SettingAnthropicBaseURL, contracts.SettingOpenAIKey, contracts.SettingOpenAIBaseURL,
	contracts.SettingModel, contracts.SettingAnnounceURL, contracts.SettingAnnounceSecret,
}

// savableSetting returns a setting that stores into c.
func (c *Config) savableSetting(key contracts.SettingKey) (_ setting, found bool) {
	for _, s := range slices.Concat(mainSettings(c, Flags{}, fileValues{}), announceSettings(&c.Announce, Announce{})) {
		if s.key == string(key) {
			return s, slices.Contains(savable, key)
		}
	}
	return setting{}, false
}

// noteSource records where a savable setting has come from.
func (c *Config) noteSource(key contracts.SettingKey, source contracts.SettingSource) {
	if source != "" && slices.Contains(savable, key) {
		sources := map[contracts.SettingKey]contracts.SettingSource{}
		maps.Copy(sources, c.Sources)
		sources[key], c.Sources = source, sources
	}
}

// WithSaved returns the settings of [Load] with a saved value, or as they are if that is blank. The error is a
// [*contracts.Problem] that quotes nothing. Its code is [contracts.CodeConflict] if a higher source has the setting.
func (c Config) WithSaved(key contracts.SettingKey, value string) (Config, error) {
	if key == contracts.SettingGitHubApp {
		return c.withSavedApp(value)
	}
	s, found := c.savableSetting(key)
	if !found {
		return Config{}, contracts.Problemf(contracts.CodeInvalid, "only these settings can be saved: %s", strings.Trim(fmt.Sprint(savable), "[]"))
	}
	if place, overruled := map[contracts.SettingSource]string{
		contracts.SourceFlag: "the flag " + s.flag, contracts.SourceEnvironment: s.variable + " in the server's environment", contracts.SourceFile: c.Home.Path("config.toml"),
	}[c.Sources[key]]; overruled {
		return Config{}, contracts.Problemf(contracts.CodeConflict,
			"%s is set by %s, which overrules a saved value; change or remove it there, and restart the server", key, place)
	}
	if len(value) > contracts.MaxSettingBytes {
		return Config{}, contracts.Problemf(contracts.CodeTooLarge, "%s has %d bytes, and the limit is %d KiB", key, len(value), contracts.MaxSettingBytes>>10)
	}
	if value = strings.TrimSpace(value); value == "" {
		return c, nil
	}
	if err := s.store(value); err != nil {
		return Config{}, contracts.Problemf(contracts.CodeInvalid, "%s is not valid: %v", key, err)
	}
	c.noteSource(key, contracts.SourceSaved)
	return c, nil
}

// Savable describes the settings that can be saved, without the value of any secret.
func (c Config) Savable() []contracts.Setting {
	shown := map[contracts.SettingKey]string{
		contracts.SettingAnthropicBaseURL: c.Anthropic.BaseURL, contracts.SettingOpenAIBaseURL: c.OpenAI.BaseURL, contracts.SettingModel: c.Model,
	}
	all := make([]contracts.Setting, len(savable))
	for i, key := range savable {
		s, _ := c.savableSetting(key)
		all[i] = contracts.Setting{Key: key, Variable: s.variable, Secret: s.credential, Source: c.Sources[key], Value: shown[key]}
	}
	return all
}
