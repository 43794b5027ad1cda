package config

import (
	"cmp"
	"errors"
	"net"
	"runtime"
	"strconv"
	"time"
)

const (
	// shortestExpiry is four of a node's reports.
	shortestExpiry   = 2 * time.Second
	sandboxesPerCore = 4
)

// Cluster says how this server works with others on its database.
type Cluster struct {
	// Listen is where it takes their connections, and Address where they find that. Both are HOST:PORT, or empty if it is alone.
	Listen, Address string
	// Capacity is how many awake sandboxes it is sized for.
	Capacity int
	// Expiry is how long it may be silent before its actors move, and LostAfter how long another may be before its sandboxes are rebuilt.
	Expiry, LostAfter time.Duration
}

type clusterValues struct {
	Listen  string `toml:"listen"`
	Address string `toml:"address"`
	// Capacity is an integer or a string.
	Capacity  any    `toml:"capacity"`
	Expiry    string `toml:"expiry"`
	LostAfter string `toml:"lostAfter"`
}

func clusterSettings(c *Cluster, file clusterValues) []setting {
	return []setting{
		{
			variable: "FOUNDRY_CLUSTER_LISTEN", key: "cluster.listen", inFile: file.Listen, store: into(&c.Listen, parseNodeAddress),
			meaning: "`HOST:PORT` for the other nodes of a [cluster](reference/cluster.md); set, this node joins those on the same database and key",
		},
		{
			variable: "FOUNDRY_CLUSTER_ADDRESS", key: "cluster.address", inFile: file.Address, store: into(&c.Address, parseNodeAddress),
			meaning: "where the others reach that port, if not at the same address. It is needed with `0.0.0.0`. A node that cannot reach itself there does not start",
		},
		{
			variable: "FOUNDRY_CLUSTER_CAPACITY", key: "cluster.capacity", inFile: asText(file.Capacity),
			unlisted: true, fallback: strconv.Itoa(sandboxesPerCore * runtime.GOMAXPROCS(0)), store: into(&c.Capacity, parseCapacity),
			meaning: "the awake sandboxes that the machine is sized for; unset, four for each core. It steers placement, and is no limit",
		},
		{
			variable: "FOUNDRY_CLUSTER_EXPIRY", key: "cluster.expiry", inFile: file.Expiry, fallback: "5s", store: into(&c.Expiry, parseExpiry),
			meaning: "how long the node may be silent before its actors move: from `2s` to `1h`",
		},
		{
			variable: "FOUNDRY_CLUSTER_LOST_AFTER", key: "cluster.lostAfter", inFile: file.LostAfter, fallback: "30s", store: into(&c.LostAfter, parseInterval),
			meaning: "how long another node may be silent before its sandboxes are rebuilt. One that was shut down has ten times as long",
		},
	}
}

// parseNodeAddress returns one spelling for each address, since nodes are told apart by it.
func parseNodeAddress(value string) (string, error) {
	host, port, _ := net.SplitHostPort(value)
	number, _ := strconv.ParseUint(port, 10, 16)
	if _, err := parseListen(value); err != nil || number == 0 {
		return "", errors.New("write it as HOST:PORT with a port other than 0, such as 10.0.0.5:7743")
	}
	return net.JoinHostPort(host, strconv.FormatUint(number, 10)), nil
}

func parseCapacity(value string) (int, error) {
	count, err := parseCount(value)
	if err != nil || count > 1_000_000 {
		return 0, errors.New("write a whole number from 1 to 1000000")
	}
	return count, nil
}

func parseExpiry(value string) (time.Duration, error) {
	expiry, err := parseInterval(value)
	if err != nil || expiry < shortestExpiry || expiry > time.Hour {
		return 0, errors.New("write a duration from 2s to 1h, with its unit")
	}
	return expiry, nil
}

// settleCluster fills in the address, and checks what a cluster needs.
func (c *Config) settleCluster() error {
	cluster := &c.Cluster
	if cluster.Listen == "" {
		if cluster.Address != "" {
			return errors.New("FOUNDRY_CLUSTER_ADDRESS (cluster.address) needs FOUNDRY_CLUSTER_LISTEN (cluster.listen); set that too, or neither")
		}
		return nil
	}
	cluster.Address = cmp.Or(cluster.Address, cluster.Listen)
	switch host, _, _ := net.SplitHostPort(cluster.Address); {
	case c.DatabaseURL == "":
		return errors.New("a cluster needs a database that every node can reach; set FOUNDRY_DATABASE_URL, or unset FOUNDRY_CLUSTER_LISTEN")
	case host == "" || net.ParseIP(host).IsUnspecified():
		return errors.New("the other nodes cannot connect to an address that stands for any; " +
			"set FOUNDRY_CLUSTER_ADDRESS (cluster.address) to the HOST:PORT at which they reach this one")
	}
	return nil
}
