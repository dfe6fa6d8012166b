package action

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"condenser/condense/shell"
)

// Step is a command of a line, understood.
type Step struct {
	shell.Command
	Role Role
	// Name is shared by the runs of one piece of work, as "go test" is. Targets are what it was narrowed to.
	Name    string
	Targets []string
	Edits   []Edit
}

// Role is what a command is run for.
type Role uint8

const (
	// Works is any program that has no other role.
	Works Role = iota
	// Checks builds, tests or lints.
	Checks
	// Lasts has an effect beyond the working tree, so that a second run would do something twice.
	Lasts
	// Looks only looks around. Its status and its words tell of what it found, and not of a fault.
	Looks
	// Chore prints nothing, as cd and rm do. Echoes prints its arguments or filters a pipe, and Views prints files.
	Chore
	Echoes
	Views
)

// DoesWork reports whether a command's failure would be a fault of the work.
func (s Step) DoesWork() bool { return s.Role == Works || s.Role == Checks || s.Role == Lasts }

// IsUtility reports whether a command only handles files and text.
func (s Step) IsUtility() bool { return s.Role == Chore || s.Role == Echoes || s.Role == Views }

// SaysIfItFails reports whether a command is quick, and has worked unless it complains.
func (s Step) SaysIfItFails() bool {
	return (s.IsUtility() && s.Program != "sleep") || (s.Program == "git" && s.Role != Lasts)
}

// Kills reports whether a command ends processes.
func (s Step) Kills() bool {
	return s.Role == Chore && strings.Contains(s.Program, "kill") && !s.Has("-0")
}

// Has reports whether one of some arguments is given.
func (s Step) Has(args ...string) bool {
	return slices.ContainsFunc(s.Args, func(arg string) bool { return slices.Contains(args, arg) })
}

// roles holds the commands that are known by their program, or by that and one or two subcommands.
var roles = func() map[string]Role {
	all := map[string]Role{}
	for role, names := range map[Role]string{
		Chore: ":,true,cd,pushd,popd,set,unset,source,.,sleep,wait,disown,exit,trap,mkdir,rmdir,touch,rm,mv,cp,ln,chmod," +
			"kill,pkill,killall,taskkill,git add,git rm,git mv,git restore",
		Echoes: "echo,printf,tee,mktemp,sort,uniq,cut,tr",
		Views:  "cat,sed,head,tail,nl,bat,less",
		Looks: "grep,egrep,rg,ag,find,fd,ls,wc,which,where,type,command,diff,cmp,test,[,read,pwd,awk,jq,yq,tree,stat,file,du,df,ps,pgrep,lsof,date,env,printenv," +
			"whoami,uname,basename,dirname,realpath,readlink,xxd,od,findstr,git grep,git blame,git branch,git remote," +
			"git config,git rev-parse,git rev-list,git ls-files,git ls-tree,git merge-base,git reflog,git tag,go doc,go env",
		Lasts: "git commit,git push,git merge,git cherry-pick,git revert,git worktree add," +
			"aws s3 cp,aws s3 mv,aws s3 sync,aws s3 rm,helm install,helm upgrade,helm uninstall",
	} {
		for name := range strings.SplitSeq(names, ",") {
			all[name] = role
		}
	}
	return all
}()

var (
	// valueFlags take a value that could pass for a subcommand or a target.
	valueFlags = []string{"-C", "-R", "-H", "-n", "-p", "-j", "--repo", "--git-dir", "--work-tree", "--prefix", "--cwd", "--dir", "--context", "--namespace", "--profile", "--region", "--filter"}
	// launchers stand between a tool and what it runs, as in `npm run lint`.
	launchers   = []string{"run", "exec", "compose"}
	webClients  = []string{"curl", "http", "gh api", "Invoke-RestMethod", "Invoke-WebRequest", "irm", "iwr"}
	interpreter = regexp.MustCompile(`^(?:python[\d.]*|node|bun|deno|tsx|ruby|perl|php|sh|bash|pwsh)$`)
	testRunner  = regexp.MustCompile(`^(?:py|unit|run)tests?\b|^jest$`)
	plainWord   = regexp.MustCompile(`^[A-Za-z][\w:-]*$`)
	checkWord   = regexp.MustCompile(`(?i)(?:^|[ :_-])(?:\w*tests?|\w*lint|\w*check|\w*build|vet|verify|compile|ci|tsc|tsgo|jest|mocha|rspec|tox|mypy|pyright|ruff|flake8|clippy|rubocop|make$|mvn|gradlew?)\b|\btest_`)
	// lookingWord is a subcommand or a cmdlet's verb that changes nothing.
	lookingWord = regexp.MustCompile(`^(?:view|list|ls|show|status|get|describe|logs?|diff|checks|search|help|version|download)$|^(?:Get|Test|Select|Where|ForEach|Measure|Sort|Format|Out|Resolve|Join|Convert\w+)-`)
	// lastingWord is a subcommand or a script, as "deploy", "publish:preview" or "release.sh".
	lastingWord = regexp.MustCompile(`^(?:commit|push|create|new|publish|deploy|release|merge|send|upload|apply|comment|close|delete|destroy|migrate|put)(?:$|[:.-])`)
	// expression is PowerShell that runs no program, such as `$url` or `"done"`.
	expression  = regexp.MustCompile(`^(?:[$"'\[(-](?:[^/]*|[^ ]*))?$`)
	rehearsal   = regexp.MustCompile(`^--(?:dry-?run|abort$)`)
	writeMethod = regexp.MustCompile(`^(?:-X|--request=|--method=)?(?i:POST|PUT|PATCH|DELETE)$`)
	ownMachine  = regexp.MustCompile(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])`)
)

// MayLast guesses by its words whether a line that could not be parsed has a lasting effect.
func MayLast(line string) bool {
	return slices.ContainsFunc(strings.Fields(line), lastingWord.MatchString)
}

func stepOf(command shell.Command) Step {
	step := Step{Command: command, Name: command.Program, Targets: shell.Operands(command.Args, valueFlags...)}
	if command.Program == "git" {
		step.skipGitOptions()
	}
	if _, isKnown := roles[command.Program]; !isKnown && !testRunner.MatchString(command.Program) {
		step.readSubcommand()
	}
	step.Role = step.role()
	if step.Role == Lasts && slices.ContainsFunc(step.Args, rehearsal.MatchString) {
		step.Role = Works
	}
	step.Edits = step.edits()
	return step
}

func (s Step) role() Role {
	words := append(strings.Fields(s.Name), s.firstTarget())
	words = words[:min(len(words), 3)]
	if s.Name == s.Program {
		words = []string{s.Program}
	}
	role, isKnown := roles[s.Name]
	switch {
	case s.Has("--help"):
		return Looks
	case roles[strings.Join(words, " ")] == Lasts, s.makesTag(), s.posts():
		return Lasts
	case isKnown:
		return role
	case slices.ContainsFunc(words, lookingWord.MatchString), slices.Equal(s.Args, []string{"--version"}), expression.MatchString(s.Text):
		return Looks
	case s.Program == "git":
		return Works
	case checkWord.MatchString(s.Name) && !s.Has("install", "add"):
		return Checks
	case slices.ContainsFunc(words, lastingWord.MatchString):
		return Lasts
	}
	return Works
}

func (s Step) firstTarget() string {
	if len(s.Targets) == 0 {
		return ""
	}
	return s.Targets[0]
}

func (s Step) makesTag() bool {
	return s.Name == "git tag" && len(s.Targets) > 0 && !s.Has("-l", "--list", "--contains", "--points-at", "--merged")
}

// posts reports whether a command sends a request that changes something on another machine.
func (s Step) posts() bool {
	isClient := slices.Contains(webClients, s.Program) || slices.Contains(webClients, s.Name)
	if !isClient || slices.ContainsFunc(s.Args, ownMachine.MatchString) || s.Has("-G", "GET", "graphql") {
		return false
	}
	return s.Has("-d", "--data", "--data-raw", "--data-binary", "--json", "-F") || slices.ContainsFunc(s.Args, writeMethod.MatchString)
}

// skipGitOptions follows -C, and drops all that stands before the subcommand.
func (s *Step) skipGitOptions() {
	for len(s.Args) > 1 && strings.HasPrefix(s.Args[0], "-") {
		if s.Args[0] == "-C" {
			s.Folder = shell.Join(s.Folder, s.Args[1])
		}
		if s.Args[0] == "-c" || slices.Contains(valueFlags, s.Args[0]) {
			s.Args = s.Args[1:]
		}
		s.Args = s.Args[1:]
	}
	s.Targets = shell.Operands(s.Args, "-m", "-F", "-s", "--source")
}

// readSubcommand moves the words that say what a program is to do from its targets to its name.
func (s *Step) readSubcommand() {
	for slices.Contains(launchers, s.firstTarget()) {
		s.Targets = s.Targets[1:]
	}
	first := s.firstTarget()
	runsScript := first != "" && interpreter.MatchString(s.Program) && !s.Has("-c", "-e")
	switch {
	case s.Program == "gh" && len(s.Targets) > 1 && first != "api":
		s.Name, s.Targets = "gh "+first+" "+s.Targets[1], s.Targets[2:]
	case plainWord.MatchString(first), runsScript:
		s.Name, s.Targets = s.Name+" "+path.Base(first), s.Targets[1:]
	}
}
