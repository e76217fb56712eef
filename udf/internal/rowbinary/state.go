package rowbinary

// BareState drops the flag that some states have before their bitmap (see
// chsql.StateLayout), for a state that was cast to String and so lost its type.
// No bare state starts as a flagged one does: the large form's size exceeds 1.
func BareState(state []byte) []byte {
	const onlyNulls, notNull = 0, 1
	if len(state) == 1 && state[0] == onlyNulls ||
		len(state) > 2 && state[1] <= 1 && (state[0] == notNull || state[0] == '0' || state[0] == '1') {
		return state[1:]
	}
	return state
}
