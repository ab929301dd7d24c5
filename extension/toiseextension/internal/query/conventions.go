package query

// The names to which the tools themselves give a meaning. All else about a type is in the vocabulary.
const (
	// ServiceType is what a summary of impact leads with, and what a rollout is named by.
	ServiceType = "service"

	// A relation of sameAsType is a belief, as strong as its confidenceKey, that its ends are one thing.
	sameAsType    = "same_as"
	confidenceKey = "confidence"

	// A dependency has failingStatus under statusKey while most calls over it fail. An entity has its health there.
	statusKey     = "status"
	failingStatus = "failing"
)
