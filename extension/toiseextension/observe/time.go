package observe

import (
	"math"
	"time"
)

// Time is an instant in nanoseconds since 1970, as OTLP counts them. Zero means unknown.
type Time int64

// EndOfTime is later than every instant.
const EndOfTime Time = math.MaxInt64

// earliestCredible is the start of 2000. An earlier timestamp comes from a clock that was never set.
const earliestCredible Time = 946684800 * Time(time.Second)

// TimeOf converts t. Instants that a Time cannot hold become the earliest or the latest that it can.
func TimeOf(t time.Time) Time {
	return max(1, Time(t.Sub(time.Unix(0, 0)))) // Sub saturates
}

// Std returns t in UTC.
func (t Time) Std() time.Time { return time.Unix(0, int64(t)).UTC() }

// Add returns t+d, or EndOfTime where that is too late to hold.
func (t Time) Add(d time.Duration) Time {
	if d > 0 && t > EndOfTime-Time(d) {
		return EndOfTime
	}
	return t + Time(d)
}

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t - u) }

// Credible returns t, or arrival if t is missing, before 2000 or in the future.
func (t Time) Credible(arrival Time) Time {
	if t < earliestCredible || t > arrival {
		return arrival
	}
	return t
}

// String formats t as RFC 3339.
func (t Time) String() string { return t.Std().Format(time.RFC3339Nano) }

// MarshalText formats t as RFC 3339.
func (t Time) MarshalText() ([]byte, error) { return t.Std().MarshalText() }
