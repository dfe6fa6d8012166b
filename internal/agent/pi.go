package agent

var pi = Profile{
	Name: "pi",
}
