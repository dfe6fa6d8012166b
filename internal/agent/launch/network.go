package launch

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"condenser/internal/network"
)

// gatewayHost is where every gateway listens.
const gatewayHost = "127.0.0.1"

// OverEnvironment looks a variable up in an agent's files, and then in the environment.
func OverEnvironment(variables map[string]string) func(name string) string {
	return func(name string) string {
		if value, isSet := variables[name]; isSet {
			return value
		}
		return os.Getenv(name)
	}
}

// Network is how an agent with these variables reaches the network.
func (b *Builder) Network(variable func(name string) string) network.Settings {
	return network.Read(variable, b.certificates...)
}

// NodeNetwork is Network for an agent that runs on Node or Bun. Those use HTTP_PROXY for HTTPS too.
func (b *Builder) NodeNetwork(variable func(name string) string) network.Settings {
	settings := b.Network(variable)
	settings.Proxy.HTTPSProxy = cmp.Or(variable("https_proxy"), variable("HTTPS_PROXY"), settings.Proxy.HTTPProxy)
	settings.Unverified = variable("NODE_TLS_REJECT_UNAUTHORIZED") == "0"
	return settings
}

// ProxyExceptions are the variables that keep the agent from asking a proxy for the gateway, which uses that proxy itself.
func (b *Builder) ProxyExceptions() map[string]string {
	proxy := b.Plan.Network.Proxy
	if proxy.NoProxy == "*" || proxy.HTTPProxy+proxy.HTTPSProxy == "" {
		return nil
	}
	spared := strings.TrimPrefix(proxy.NoProxy+","+gatewayHost, ",")
	return map[string]string{"NO_PROXY": spared, "no_proxy": spared}
}

// RequireProxyException stops the launch if settings that outrank ours send the gateway's traffic to a proxy, which can't reach the gateway, and would see the key.
func (b *Builder) RequireProxyException(source string, variables map[string]string) {
	for name := range b.ProxyExceptions() {
		value, isSet := variables[name]
		if hosts := strings.Fields(strings.ReplaceAll(value, ",", " ")); isSet && !slices.Contains(hosts, gatewayHost) && value != "*" {
			b.Fail("%s in %s would send the agent's requests for Condenser to a proxy: add %s to it", name, source, gatewayHost)
		}
	}
}
