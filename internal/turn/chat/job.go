package chat

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"tidebreak/internal/model"
	"tidebreak/internal/permit"
	"tidebreak/internal/tool"
)

// This file is the parent's side of background work. A job is a chat of its own: see child.go.

// MaxJobs is how many background agents one turn may start.
const MaxJobs = 500

// ParentOf returns the chat that delegated a job, given the job's id, or "" for any other chat.
func ParentOf(id string) string {
	if parent, _, isJob := strings.Cut(id, "_"); isJob {
		return parent
	}
	return ""
}

// A JobStatus is how far a job has got. Once it has ended, that is its turn's Outcome.
type JobStatus string

// The statuses of a job that hasn't ended.
const (
	JobQueued  JobStatus = "queued"
	JobRunning JobStatus = "running"
	JobWaiting JobStatus = "waiting"
)

// A Job is a background agent, as its parent sees it.
type Job struct {
	ID     string      `json:"id" doc:"Also the id of its own chat"`
	Name   string      `json:"name"`
	Status JobStatus   `json:"status" enum:"queued,running,waiting,answered,failed,stopped"`
	Step   string      `json:"step,omitempty" doc:"What it is doing, or why it failed"`
	Usage  model.Usage `json:"usage"`
	Cards  []string    `json:"cards,omitempty" doc:"The ids of its waiting cards"`
}

// Ended reports whether the job has come to its outcome.
func (j Job) Ended() bool {
	return j.Status != JobQueued && j.Status != JobRunning && j.Status != JobWaiting
}

type job struct {
	Job
	spec     *tool.Job
	begun    bool
	returned *JobReturned
	reported bool
}

// The events of a parent.
type (
	// Delegated admits the job that a call describes. Its chat is made in the same transaction.
	Delegated struct {
		Call string `json:"call"`
		ID   string `json:"id"`
		Name string `json:"name"`
	}
	// JobBegan gives a queued job its turn to work.
	JobBegan struct {
		ID string `json:"id"`
	}
	// JobChanged is recorded in the transaction in which the job's own chat changed.
	JobChanged struct{ Job }
)

// admit needs no worker, so there is no moment at which a crash could lose the job or double it.
func (s *State) admit(c *call, by Authority) Step {
	if reason := s.cannotPassDown(c.Job); reason != "" {
		return record(Finished{Call: c.ID, Status: Errored, Text: "No agent was started: " + reason})
	}
	number := len(s.jobs) + 1
	id, name := fmt.Sprint(s.ID, "_", number), title(cmp.Or(strings.TrimSpace(c.Job.Name), c.Job.Task))
	for slices.ContainsFunc(s.jobs, func(j *job) bool { return JobDir(j.Name) == JobDir(name) }) {
		name = fmt.Sprint(name, " ", number)
	}
	return record(Started{c.ID, by}, Delegated{c.ID, id, name}, Finished{Call: c.ID, Status: OK, View: &tool.View{Job: id},
		Text: fmt.Sprintf("The agent %q is at work in the background. Go on with other work, or call wait_agents.", name)})
}

// cannotPassDown checks again what the tool did, since the card may have waited long.
func (s *State) cannotPassDown(spec *tool.Job) string {
	const gone = " is no longer within this chat's reach. Delegate without it, or tell the user."
	for _, file := range spec.Files {
		if filepath.IsAbs(file) && narrow([]permit.Folder{{Path: file}}, s.Folders) == nil {
			return file + gone
		}
	}
	for _, folder := range spec.Folders {
		if !slices.Contains(narrow([]permit.Folder{folder}, s.Folders), folder) {
			return folder.Path + gone
		}
	}
	switch i := slices.IndexFunc(spec.Families, s.Scope().Lacks); {
	case i >= 0:
		return spec.Families[i] + gone
	case !spec.Network.Within(s.Network).Equal(spec.Network):
		return "that network" + gone
	case ParentOf(s.ID) != "":
		return "a background agent can't start another. Do the work yourself."
	case len(s.turn.jobs) >= MaxJobs:
		return fmt.Sprintf("a turn can start %d. Give each more of the work.", MaxJobs)
	}
	return ""
}

// JobDir is where in its parent's workspace a job's answer and files are put.
func JobDir(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return "agents/" + cmp.Or(strings.Join(words, "-"), "agent")
}

func (e Delegated) apply(s *State) {
	j := &job{Job: Job{ID: e.ID, Name: e.Name, Status: JobQueued}, spec: s.turn.call(e.Call).Job}
	s.jobs, s.turn.jobs = append(s.jobs, j), append(s.turn.jobs, j)
}

// jobToBegin returns the first in the queue, if there is room. One that waits on a card keeps its place.
func (t *turn) jobToBegin() *job {
	var first *job
	underWay := 0
	for _, j := range t.jobs {
		switch {
		case j.Ended():
		case j.begun:
			underWay++
		case first == nil:
			first = j
		}
	}
	if first == nil || t.stopping || underWay >= first.spec.AtOnce {
		return nil
	}
	return first
}

func (e JobBegan) apply(s *State) { s.job(e.ID).begun = true }

func (e JobChanged) apply(s *State) { s.job(e.ID).Job = e.Job }

func (s *State) job(id string) *job {
	for _, j := range slices.Backward(s.jobs) {
		if j.ID == id {
			return j
		}
	}
	return nil
}

// Jobs returns every job of the chat's, the oldest first.
func (s *State) Jobs() []Job {
	jobs := make([]Job, len(s.jobs))
	for i, j := range s.jobs {
		jobs[i] = j.Job
	}
	return jobs
}

// Concerned returns the jobs that must be aligned with their parent after one of its events.
func (s *State) Concerned(event Event) (ids []string) {
	switch e := event.(type) {
	case Delegated:
		return []string{e.ID}
	case JobBegan:
		return []string{e.ID}
	case Configured, Moved, Shared, FolderConnected, FolderDisconnected, Switched, NetworkSet, StopRequested, Asked, Decided:
		for i := 0; s.turn != nil && i < len(s.turn.jobs); i++ {
			if j := s.turn.jobs[i]; !j.Ended() {
				ids = append(ids, j.ID)
			}
		}
	}
	return ids
}

// Hear returns the event, if any, that brings what a parent knows of a job up to date.
func (s *State) Hear(child *State) []Event {
	j := s.job(child.ID)
	if j.Ended() {
		return nil
	}
	if now := child.asJob(j.Job); !reflect.DeepEqual(now, j.Job) {
		return []Event{JobChanged{now}}
	}
	return nil
}
