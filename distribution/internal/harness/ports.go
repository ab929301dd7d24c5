package harness

import (
	"fmt"
	"net"
	"os"
	"sync/atomic"
)

// Ports come from below the range that the system gives to outgoing connections, one of which
// could otherwise take a server's port between two of its runs.
const (
	firstPort = 20000
	portCount = 10000
)

var portsTried atomic.Int64

func freeAddress() (address string, err error) {
	for range 100 {
		address = fmt.Sprintf("127.0.0.1:%d", firstPort+(int64(os.Getpid())*307+portsTried.Add(1))%portCount)
		var listener net.Listener
		if listener, err = net.Listen("tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", fmt.Errorf("no free port: %w", err)
}
