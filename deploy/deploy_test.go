//go:build deploy

// Package deploy_test has the programs that read this folder's files check them. It starts no container.
package deploy_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/foundry-agents/foundry/internal/check"
	"github.com/foundry-agents/foundry/internal/config"
)

var tools = flag.String("tools", "", "the folder of docker-compose, etcd, kube-apiserver and kubectl")

// command has an empty home, so that it finds no daemon, cluster or login of the machine's.
func command(t *testing.T, name string, args ...string) *exec.Cmd {
	c := exec.CommandContext(t.Context(), filepath.Join(*tools, name), args...)
	c.Env = []string{"HOME=" + t.TempDir()}
	return c
}

func output(c *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	c.Stderr = &stderr
	stdout, err := c.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s", c.Args, err, &stderr)
	}
	return stdout, err
}

// settingsOf loads a container's variables as the server does, and fails for one of ours that it does not read.
func settingsOf(t *testing.T, env map[string]string) config.Config {
	t.Helper()
	read := map[string]bool{"FOUNDRY_HOME": true}
	settings, err := config.Load(config.Flags{Home: t.TempDir()}, func(name string) string {
		read[name] = true
		return env[name]
	})
	check.NoError(t, err)
	for name := range env {
		if strings.HasPrefix(name, "FOUNDRY_") && !read[name] {
			t.Errorf("the server does not read %s", name)
		}
	}
	return settings
}

func TestCompose(t *testing.T) {
	compose := func(env ...string) ([]byte, error) {
		c := command(t, "docker-compose", "--file", "compose.yaml", "--env-file", os.DevNull, "config", "--no-env-resolution", "--format", "json")
		c.Env = append(c.Env, env...)
		return output(c)
	}
	_, err := compose()
	check.Error(t, err, "POSTGRES_PASSWORD", "deploy/.env")

	printed, err := compose("POSTGRES_PASSWORD=secret")
	check.NoError(t, err)
	var file struct {
		Services map[string]struct{ Environment map[string]string }
	}
	check.NoError(t, json.Unmarshal(printed, &file))
	check.Equal(t, "the database", settingsOf(t, file.Services["foundry"].Environment).DatabaseURL, "postgres://foundry:secret@postgres/foundry")
}

// statefulSet is what the tests read of one.
type statefulSet struct {
	Spec struct {
		Template struct {
			Spec struct {
				HostUsers  *bool
				Containers []struct {
					Env             []struct{ Name, Value string }
					SecurityContext struct{ ProcMount string }
				}
			}
		}
	}
}

func TestKubernetes(t *testing.T) {
	kubectl := startAPIServer(t)
	apply := func(folder, standard string) (set statefulSet, err error) {
		namespace := folder + "-" + standard
		path := filepath.Join(t.TempDir(), "namespace.yaml")
		check.NoError(t, os.WriteFile(path, fmt.Appendf(nil,
			"apiVersion: v1\nkind: Namespace\nmetadata: {name: %s, labels: {pod-security.kubernetes.io/warn: %s}}\n", namespace, standard), 0o600))
		_, err = kubectl("create", "--filename", path)
		check.NoError(t, err)
		if _, err = kubectl("apply", "--namespace", namespace, "--validate=strict", "--warnings-as-errors", "--kustomize", "kubernetes/"+folder); err != nil {
			return set, err
		}
		printed, err := kubectl("get", "--namespace", namespace, "statefulset/foundry", "--output", "json")
		check.NoError(t, err)
		return set, json.Unmarshal(printed, &set)
	}

	set, err := apply("base", "restricted")
	check.NoError(t, err)
	for ip, want := range map[string]string{"10.0.0.5": "10.0.0.5:7743", "fd00::5": "[fd00::5]:7743"} {
		env := map[string]string{}
		for _, variable := range set.Spec.Template.Spec.Containers[0].Env {
			env[variable.Name] = strings.ReplaceAll(variable.Value, "$(POD_IP)", ip)
		}
		env["FOUNDRY_DATABASE_URL"] = "postgres://db.invalid/foundry"
		check.Equal(t, "the node's address", settingsOf(t, env).Cluster.Address, want)
	}

	_, err = apply("local-sandboxes", "baseline")
	check.Error(t, err, "would violate PodSecurity")
	set, err = apply("local-sandboxes", "privileged")
	check.NoError(t, err)
	// A server drops the fields of a feature that it lacks.
	pod := set.Spec.Template.Spec
	check.Equal(t, "hostUsers", pod.HostUsers, new(false))
	check.Equal(t, "procMount", pod.Containers[0].SecurityContext.ProcMount, "Unmasked")
}

// startAPIServer starts Kubernetes' API server with no nodes, and returns kubectl for it.
func startAPIServer(t *testing.T) func(args ...string) ([]byte, error) {
	dir, token := t.TempDir(), rand.Text()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	check.NoError(t, err)
	check.NoError(t, os.WriteFile(filepath.Join(dir, "key"), pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}), 0o600))
	check.NoError(t, os.WriteFile(filepath.Join(dir, "tokens"), []byte(token+",test,test,system:masters\n"), 0o600))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check.NoError(t, err)
	address := listener.Addr().(*net.TCPAddr)
	check.NoError(t, listener.Close())

	// These are sockets in dir, whose names etcd wants with a port.
	const clients, peers = "unix://localhost:1", "unix://localhost:2"
	start(t, dir, "etcd", "--data-dir=etcd", "--listen-client-urls="+clients, "--advertise-client-urls="+clients, "--listen-peer-urls="+peers)
	start(t, dir, "kube-apiserver", "--etcd-servers="+clients, "--cert-dir=.", "--token-auth-file=tokens",
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", address.Port), "--endpoint-reconciler-type=none",
		"--service-cluster-ip-range=10.96.0.0/24", "--service-account-issuer=test", "--service-account-key-file=key", "--service-account-signing-key-file=key")

	kubectl := func(args ...string) ([]byte, error) {
		return output(command(t, "kubectl", append([]string{
			"--server=https://" + address.String(), "--certificate-authority=" + filepath.Join(dir, "apiserver.crt"), "--token=" + token,
		}, args...)...))
	}
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(250 * time.Millisecond) {
		if _, err := kubectl("get", "--raw=/readyz"); err == nil {
			return kubectl
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// start runs a program until the test ends.
func start(t *testing.T, dir, name string, args ...string) {
	var log bytes.Buffer
	c := command(t, name, args...)
	c.Dir, c.Stderr = dir, &log
	check.NoError(t, c.Start())
	t.Cleanup(func() {
		_ = c.Wait() // The test's context has killed it.
		if t.Failed() {
			t.Logf("%s ended with:\n%s", name, log.Bytes()[max(0, log.Len()-3000):])
		}
	})
}
