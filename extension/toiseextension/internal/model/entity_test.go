package model_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/model"
	"github.com/toise/toise/extension/toiseextension/observe"
)

func TestIDIsComputedFromTypeAndIdentity(t *testing.T) {
	hash := model.HashOf("host", observe.Pairs("host.id", "6a6d1121-4a85-4e64-a222-746f7bc9c04c"))
	id := (&model.Entity{Type: "host", Hash: hash}).ID()
	require.Equal(t, "host:c43f05d286094e40204660d8ac47eae3", id)

	entityType, parsed, ok := model.ParseID(id)
	require.True(t, ok)
	require.Equal(t, "host", entityType)
	require.Equal(t, hash, parsed)
}
