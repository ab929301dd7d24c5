package otlp

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/plog/plogotlp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// receiver fails each attempt with its next code, and accepts once it has none left.
type receiver struct {
	plogotlp.UnimplementedGRPCServer
	failures chan codes.Code
	accepted chan plog.Logs
}

func (r *receiver) Export(_ context.Context, request plogotlp.ExportRequest) (plogotlp.ExportResponse, error) {
	select {
	case code := <-r.failures:
		return plogotlp.NewExportResponse(), status.Error(code, "no")
	default:
		r.accepted <- request.Logs()
		return plogotlp.NewExportResponse(), nil
	}
}

func serve(t *testing.T, failure codes.Code) (*Client, *receiver) {
	r := &receiver{failures: make(chan codes.Code, 1), accepted: make(chan plog.Logs, 1)}
	r.failures <- failure
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := grpc.NewServer()
	plogotlp.RegisterGRPCServer(server, r)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)

	client, err := NewClient(listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	client.Patience = time.Minute
	return client, r
}

var oneEvent = Producer{}.Report(time.Unix(1, 0), EntityEvent{Ref: Ref{Type: "host"}})

func TestSendRetriesAJoinedRequest(t *testing.T) {
	client, receiver := serve(t, codes.Unavailable)
	var batch Batch
	batch.Add(oneEvent, oneEvent)
	require.Len(t, batch, 1)
	require.NoError(t, client.Send(t.Context(), batch...))
	assert.Empty(t, receiver.failures)
	assert.Equal(t, 2, (<-receiver.accepted).LogRecordCount())
}

func TestSendGivesUp(t *testing.T) {
	for code, patience := range map[codes.Code]time.Duration{
		codes.InvalidArgument: time.Minute, codes.ResourceExhausted: time.Minute, codes.Unavailable: 0,
	} {
		client, receiver := serve(t, code)
		client.Patience = patience
		assert.Equal(t, code, status.Code(client.Send(t.Context(), oneEvent)))
		assert.Empty(t, receiver.accepted)
	}
}

func TestBatchIsBoundedAndKeepsSignalsApart(t *testing.T) {
	half := Request{SignalLogs, 1, make([]byte, maxBatchBytes/2)}
	var batch Batch
	batch.Add(half, half, half, Request{SignalTraces, 5, []byte{0}})
	require.Len(t, batch, 3)
	assert.Len(t, batch[0].Body, maxBatchBytes)
	assert.Equal(t, 8, batch.Items())
}
