package action

import "condenser/condense/action/old"

// These serve the ledger until it follows calls through the package work.
var (
	IsSingle, HidesStatus, HasLastingEffect = old.IsSingle, old.HidesStatus, old.HasLastingEffect
	EndsInSearch, ScriptsAWrite, OnlyViews  = old.EndsInSearch, old.ScriptsAWrite, old.OnlyViews
	LastingCommands, Kills, LastViewed      = old.LastingCommands, old.Kills, old.LastViewed
	Programs                                = old.Programs
)
