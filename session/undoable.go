package session

// Rewound is a task's last rewind, while it can be undone or once it has been cancelled.
type Rewound struct {
	// Handle is where the history ended before. Rewinding to it undoes the rewind.
	Handle string `json:"handle"`
	// Cancelled says that the agent has sent the later messages again.
	Cancelled bool `json:"cancelled"`
}

// noteRewind follows a move of the user's away from the node from.
func (t *task) noteRewind(from int) {
	t.head.RewoundFrom, t.head.RewoundTo = from, t.head.Tip
	if t.holds(from) {
		t.head.RewoundFrom = 0
	}
}

func (t *task) rewound() *Rewound {
	from := t.head.RewoundFrom
	cancelled := t.holds(from)
	hasMovedOn := !cancelled && t.head.Tip != t.head.RewoundTo
	if from == 0 || hasMovedOn {
		return nil
	}
	return &Rewound{Handle: messageHandle(from), Cancelled: cancelled}
}

// canUndo goes by what the condensation in force saved, since the true size would take reading the history.
func (t *task) canUndo(p policy) bool {
	r := t.active()
	return r != nil && t.tokens()+r.TokensBefore-r.TokensAfter <= min(p.limit, p.agent.brink-1)
}
