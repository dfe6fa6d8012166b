package spending

import (
	"cmp"
	"regexp"
	"strings"

	"condenser/internal/agent/logs"
	"condenser/internal/repository"
)

// innerWorktree is the end of a path into a worktree that lies in its own repository. Most are gone by the time of a report.
var innerWorktree = regexp.MustCompile(`[/\\]\.(\w+[/\\])?worktrees[/\\].+$`)

// projectsOf gives the logs of one repository the same project.
func projectsOf(bills []*logs.Bill) map[*logs.Bill]*Project {
	byBill, byRoot, roots := map[*logs.Bill]*Project{}, map[string]*Project{}, map[string]string{}
	for _, bill := range bills {
		root, isKnown := roots[bill.Folder]
		if !isKnown {
			root = repository.Root(innerWorktree.ReplaceAllString(bill.Folder, ""))
			roots[bill.Folder] = root
		}
		byRoot[root] = cmp.Or(byRoot[root], &Project{Folder: root})
		byBill[bill] = byRoot[root]
	}
	sharing := map[string]int{}
	for root := range byRoot {
		for _, ending := range endingsOf(root) {
			sharing[ending]++
		}
	}
	for root, project := range byRoot {
		project.Name = cmp.Or(root, "(no folder)")
		for _, ending := range endingsOf(root) {
			if sharing[ending] == 1 {
				project.Name = ending
				break
			}
		}
	}
	return byBill
}

// endingsOf lists a path's last name, its last two and so on. The path may be another system's.
func endingsOf(path string) (endings []string) {
	const most = 6
	names := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
	for count := 1; count <= min(len(names), most); count++ {
		endings = append(endings, strings.Join(names[len(names)-count:], "/"))
	}
	return endings
}
