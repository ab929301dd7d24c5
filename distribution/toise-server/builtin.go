package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.opentelemetry.io/collector/confmap"
)

const (
	builtinScheme = "builtin"
	builtinURI    = builtinScheme + ":config"
)

//go:embed builtin.yaml
var builtinConfig []byte

// builtin is the confmap.Provider of the built-in configuration, and of the flags that it refers to.
type builtin struct {
	flags                *pflag.FlagSet
	allowUnauthenticated bool
}

func newBuiltin() *builtin {
	b := &builtin{flags: pflag.NewFlagSet(builtinScheme, pflag.ContinueOnError)}
	b.flags.String("data-dir", "./toise-data", "directory that holds the graph")
	b.flags.String("listen", "127.0.0.1:8080", "address for MCP and the health checks")
	b.flags.String("otlp-listen", "127.0.0.1:4317", "address for OTLP over gRPC")
	b.flags.String("otlp-http-listen", "127.0.0.1:4318", "address for OTLP over HTTP")
	b.flags.BoolVar(&b.allowUnauthenticated, "allow-unauthenticated", false, "allow addresses beyond loopback, open to anyone who can reach them")
	return b
}

// offerTo makes the built-in configuration the default of a command that has --config.
func (b *builtin) offerTo(cmd *cobra.Command) {
	cmd.Flags().AddFlagSet(b.flags)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		config := cmd.Flags().Lookup("config")
		if !config.Changed {
			return config.Value.Set(builtinURI)
		}
		b.flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && !strings.Contains(config.Value.String(), builtinURI) {
				err = errors.Join(err, fmt.Errorf("--%s belongs to the built-in configuration, which --config replaces: set it in your file", flag.Name))
			}
		})
		return err
	}
}

func (b *builtin) Retrieve(_ context.Context, uri string, _ confmap.WatcherFunc) (*confmap.Retrieved, error) {
	if uri == builtinURI {
		for _, name := range []string{"listen", "otlp-listen", "otlp-http-listen"} {
			if err := b.checkAddress(b.flags.Lookup(name)); err != nil {
				return nil, err
			}
		}
		return confmap.NewRetrievedFromYAML(builtinConfig)
	}
	switch flag := b.flags.Lookup(strings.TrimPrefix(uri, builtinScheme+":")); {
	case flag == nil:
		return nil, fmt.Errorf("%s is neither %s nor one of its flags", uri, builtinURI)
	case flag.Value.Type() == "bool":
		return confmap.NewRetrievedFromYAML([]byte(flag.Value.String()))
	default:
		// A directory may be named 007 or ${HOME}: neither YAML nor the Collector is to read anything into it.
		return confmap.NewRetrieved(strings.ReplaceAll(flag.Value.String(), "$", "$$"))
	}
}

func (b *builtin) checkAddress(flag *pflag.Flag) error {
	host, _, err := net.SplitHostPort(flag.Value.String())
	if err != nil {
		return fmt.Errorf("--%s %q is not a host and port such as %s", flag.Name, flag.Value, flag.DefValue)
	}
	if !b.allowUnauthenticated && host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("--%s %s is open to the network with no authentication: set that up with --config, or pass --allow-unauthenticated", flag.Name, flag.Value)
	}
	return nil
}

func (*builtin) Scheme() string { return builtinScheme }

func (*builtin) Shutdown(context.Context) error { return nil }
