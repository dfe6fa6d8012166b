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
	// Chore prints nothing unless it fails, as cd and rm do.
	Chore Role = iota
	// Echoes prints its arguments or filters a pipe, and Views prints files. They too say so if they fail.
	Echoes
	Views
	// Looks only looks around. Its status and its words tell of what it found, and not of a fault.
	Looks
	Signals
	// Works is any program that is not known to do less.
	Works
	// Checks builds, tests or lints.
	Checks
	// Lasts has an effect beyond the working tree, so that a second run would do something twice.
	Lasts
)

var roles = func() map[string]Role {
	all := map[string]Role{}
	for role, names := range map[Role]string{
		Chore:  ":,true,cd,pushd,popd,set,unset,source,.,sleep,wait,disown,exit,trap,mkdir,rmdir,touch,rm,mv,cp,ln,chmod,git add,git rm,git mv,git restore",
		Echoes: "echo,printf,tee,mktemp,sort,uniq,cut,tr",
		Views:  "cat,sed,head,tail,nl,bat,less",
		Looks: "grep,egrep,rg,ag,find,fd,ls,wc,which,where,type,command,diff,cmp,test,[,read,pwd,awk,jq,yq,tree,stat,file,du,df,ps,pgrep,lsof,date,env,printenv," +
			"whoami,uname,basename,dirname,realpath,readlink,xxd,od,findstr,git diff,git show,git log,git grep,git status,git blame,git branch,git remote," +
			"git config,git rev-parse,git rev-list,git ls-files,git ls-tree,git merge-base,git reflog,git tag,go doc,go env",
		Signals: "kill,pkill,killall,taskkill",
	} {
		for name := range strings.SplitSeq(names, ",") {
			all[name] = role
		}
	}
	return all
}()

var (
	// valueFlags take a value that could pass for a subcommand or a target.
	valueFlags = []string{"-C", "-R", "-H", "-n", "-p", "-j", "--repo", "--git-dir", "--work-tree", "--prefix", "--cwd", "--dir", "--context", "--namespace", "--profile", "--filter"}
	// launchers stand between a tool and what it runs, as in `npm run lint`.
	launchers = []string{"run", "exec", "compose"}
	plainWord = regexp.MustCompile(`^[A-Za-z][\w:-]*$`)
	checkWord = regexp.MustCompile(`(?i)(?:^|[ :_-])(?:\w*tests?|\w*lint|\w*check|\w*build|vet|verify|compile|ci|tsc|tsgo|jest|mocha|rspec|tox|mypy|pyright|ruff|flake8|clippy|rubocop|make$|mvn|gradlew?)\b|\btest_`)
	// lookingWord is a subcommand or a cmdlet's verb that changes nothing.
	lookingWord = regexp.MustCompile(`^(?:view|list|ls|show|status|get|describe|logs?|diff|checks|search|help|version|download)$|^(?:Get|Test|Select|Where|ForEach|Measure|Sort|Format|Out|Resolve|Join|Convert\w+)-`)
)

func stepOf(command shell.Command) Step {
	step := Step{Command: command, Name: command.Program, Targets: shell.Operands(command.Args, valueFlags...)}
	role, isKnown := roles[command.Program]
	if command.Program == "git" {
		step.skipGitOptions()
	}
	if !isKnown {
		step.readSubcommand()
		role, isKnown = roles[step.Name]
	}
	switch {
	case step.lasts():
		step.Role, step.Targets = Lasts, nil
	case isKnown:
		step.Role = role
	case slices.ContainsFunc(append(step.verbs(), step.Program), lookingWord.MatchString), step.has("--help", "--version"), !isProgram(step.Text):
		step.Role = Looks
	case checkWord.MatchString(step.Name) && step.Program != "git" && !step.has("install", "add"):
		step.Role = Checks
	default:
		step.Role = Works
	}
	step.Edits = step.edits()
	return step
}

// isProgram is false for an expression of PowerShell's, such as `$url` or `"done"`.
func isProgram(text string) bool {
	return text != "" && !strings.ContainsAny(text[:1], `$"'[(-`) || strings.Contains(text, "/") && strings.Contains(text, " ")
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
	for len(s.Targets) > 0 && slices.Contains(launchers, s.Targets[0]) {
		s.Targets = s.Targets[1:]
	}
	takesTargets := strings.Contains(s.Program, "test") && !strings.HasSuffix(s.Program, "vitest") || s.Program == "jest"
	switch {
	case len(s.Targets) == 0 || takesTargets:
	case s.Program == "gh" && len(s.Targets) > 1 && s.Targets[0] != "api":
		s.Name, s.Targets = s.Name+" "+s.Targets[0]+" "+s.Targets[1], s.Targets[2:]
	case plainWord.MatchString(s.Targets[0]):
		s.Name, s.Targets = s.Name+" "+s.Targets[0], s.Targets[1:]
	case interpreter.MatchString(s.Program) && !s.has("-c", "-e"):
		s.Name, s.Targets = s.Name+" "+path.Base(s.Targets[0]), s.Targets[1:]
	}
}

var interpreter = regexp.MustCompile(`^(?:python[\d.]*|node|bun|deno|tsx|ruby|perl|php|sh|bash|pwsh)$`)

// verbs returns the subcommands, as "pr" and "create".
func (s *Step) verbs() []string {
	verbs := strings.Fields(s.Name)
	if len(verbs) < 2 {
		return nil
	}
	verbs = append(verbs[1:], s.Targets[:min(len(s.Targets), 1)]...)
	return verbs[:min(len(verbs), 2)]
}

func (s *Step) has(args ...string) bool {
	return slices.ContainsFunc(s.Args, func(arg string) bool { return slices.Contains(args, arg) })
}

// hasLetter reports whether a short flag is given, alone or in a bundle.
func (s *Step) hasLetter(letters string) bool {
	return slices.ContainsFunc(s.Args, func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.ContainsAny(strings.Split(arg, ".")[0], letters)
	})
}

// reads returns the files that a command prints.
func (s *Step) reads() []string {
	var files []string
	for _, file := range s.files() {
		if s.Role == Views && !s.Remote && !s.editsInPlace() && isFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// isFile tells a file from the value of a flag.
func isFile(word string) bool {
	base := path.Base(word)
	return !strings.ContainsAny(word, "*$<>{},^|\n") && (len(path.Ext(base)) > 1 || strings.HasSuffix(base, "file"))
}
