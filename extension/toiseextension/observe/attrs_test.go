package observe_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/observe"
)

func TestAttrsBehaveLikeMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	some := func() (observe.Attrs, map[string]string) {
		var pairs []string
		want := map[string]string{}
		for range random.IntN(6) {
			key, value := strings.Repeat("k", random.IntN(4)*60), strings.Repeat("\"<", random.IntN(3)*100)
			pairs, want[key] = append(pairs, key, value), value
		}
		return observe.Pairs(pairs...), want
	}
	for range 500 {
		top, over := some()
		under, want := some()
		maps.Copy(want, over)

		text, err := json.Marshal(top.Over(under))
		require.NoError(t, err)
		got := map[string]string{}
		require.NoError(t, json.Unmarshal(text, &got))
		require.Equal(t, want, got)
		require.Equal(t, top, top.Over(under).Keep(func(key string) bool { _, ok := over[key]; return ok }))
	}
}
