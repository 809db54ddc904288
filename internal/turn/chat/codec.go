package chat

import (
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidebreak/internal/problem"
)

// events holds the stored name of each event. A name never changes.
var events = map[string]Event{
	"configured":           Configured{},
	"folder_connected":     FolderConnected{},
	"folder_disconnected":  FolderDisconnected{},
	"moved":                Moved{},
	"shared":               Shared{},
	"granted_to_project":   GrantedToProject{},
	"switched":             Switched{},
	"withdrawn":            Withdrawn{},
	"granted":              Granted{},
	"revoked":              Revoked{},
	"renamed":              Renamed{},
	"archived":             Archived{},
	"undone":               Undone{},
	"sent":                 Sent{},
	"queue_edited":         QueueEdited{},
	"queue_moved":          QueueMoved{},
	"queue_removed":        QueueRemoved{},
	"queue_paused":         QueuePaused{},
	"sent_now":             SentNow{},
	"commented":            Commented{},
	"decided":              Decided{},
	"stop_requested":       StopRequested{},
	"turn_started":         TurnStarted{},
	"asked":                Asked{},
	"repetition_noticed":   RepetitionNoticed{},
	"turn_ended":           TurnEnded{},
	"prompted":             Prompted{},
	"started":              Started{},
	"changing":             Changing{},
	"resumed":              Resumed{},
	"briefed":              Briefed{},
	"replied":              Replied{},
	"attempt_failed":       AttemptFailed{},
	"finished":             Finished{},
	"postponed":            Postponed{},
	"page_called":          PageCalled{},
	"page_call_failed":     PageCallFailed{},
	"network_set":          NetworkSet{},
	"outputs_kept":         OutputsKept{},
	"delegated":            Delegated{},
	"job_began":            JobBegan{},
	"job_changed":          JobChanged{},
	"job_returned":         JobReturned{},
	"reported":             Reported{},
	"assigned":             Assigned{},
	"released":             Released{},
	"sources_added":        SourcesAdded{},
	"compaction_requested": CompactionRequested{},
	"compacted":            Compacted{},
	"overflowed":           Overflowed{},
	"titled":               Titled{},
	"used":                 Used{},
	"held":                 Held{},
	"forked":               Forked{},
	"imported":             Imported{},
	"import_ended":         ImportEnded{},
	"tasks_updated":        TasksUpdated{},
}

var names = func() map[reflect.Type]string {
	byType := make(map[reflect.Type]string, len(events))
	for name, event := range events {
		byType[reflect.TypeOf(event)] = name
	}
	return byType
}()

// Name returns the name under which an event is stored.
func Name(e Event) string { return names[reflect.TypeOf(e)] }

// Marshal returns the stored form of an event, or of a part of one. Bytes that aren't UTF-8 become U+FFFD.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Unmarshal reads what Marshal wrote.
func Unmarshal(body []byte, into any) error {
	return json.Unmarshal(body, into, jsontext.AllowDuplicateNames(true))
}

// Encode returns an event's stored body.
func Encode(e Event) ([]byte, error) { return Marshal(e) }

// Decode reads a stored event.
func Decode(name string, body []byte) (Event, error) {
	zero, known := events[name]
	if !known {
		return nil, problem.Unavailable.Errorf("This chat holds a %q event, from a newer Tidebreak. Upgrade Tidebreak to open it.", name)
	}
	event := reflect.New(reflect.TypeOf(zero))
	if err := Unmarshal(body, event.Interface()); err != nil {
		return nil, err
	}
	return event.Elem().Interface().(Event), nil
}
