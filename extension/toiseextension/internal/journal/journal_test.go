package journal_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toise/toise/extension/toiseextension/internal/journal"
)

// echo answers each command with its stamp, after running it.
type echo struct{ commits int }

func (m *echo) Apply(stamp journal.Stamp, command func()) (journal.Stamp, bool, error) {
	command()
	return stamp, true, nil
}

func (m *echo) Seal() func() error { return func() error { m.commits++; return nil } }

func TestStampsIncreaseWhenTheClockDoesNot(t *testing.T) {
	machine, stopped := new(echo), func() time.Time { return time.Unix(0, 5) }
	j := journal.NewLocal(machine, journal.Stamp{Position: 7, Time: 100}, stopped, nil)
	for _, want := range []journal.Stamp{{Position: 8, Time: 101}, {Position: 9, Time: 102}} {
		got, err := j.Submit(t.Context(), func() {})
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	require.Equal(t, 2, machine.commits)
	require.NoError(t, j.Close())
	_, err := j.Submit(t.Context(), func() {})
	require.ErrorIs(t, err, journal.ErrClosed)
}

func TestNothingIsBuiltOnHalfACommand(t *testing.T) {
	var fault error
	machine := new(echo)
	j := journal.NewLocal(machine, journal.Stamp{}, time.Now, func(err error) { fault = err })
	for _, command := range []func(){func() { panic("a bug") }, func() { t.Error("applied after a fault") }} {
		_, err := j.Submit(t.Context(), command)
		require.ErrorIs(t, err, journal.ErrFailed)
	}
	require.ErrorContains(t, fault, "a bug")
	require.ErrorIs(t, j.Close(), journal.ErrFailed)
	require.Zero(t, machine.commits)
}
