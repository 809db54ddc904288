// Package files gives the model its file tools, over the chat's own workspace
// and the folders that the user connected.
//
// A path is resolved when the call is prepared, so the gate judges where it
// really leads. Running then opens that path through [os.Root], one name at a
// time and following no link, so what was judged is what is touched. The data
// folder is refused by its identity, whatever it is called.
//
// A write replaces a file whole or not at all, and a move never overwrites.
package files

import (
	"context"

	"tidebreak/internal/tool"
)

// Tools returns the file tools. They keep out of dataDir, the absolute path of
// an existing directory, but for the chat's own workspace.
func Tools(dataDir string) []tool.Tool {
	return []tool.Tool{
		define(dataDir, "read_file", readDescription, readSchema, prepareRead),
		define(dataDir, "list_dir", listDescription, listSchema, prepareList),
		define(dataDir, "search_files", searchDescription, searchSchema, prepareSearch),
		define(dataDir, "write_file", writeDescription, writeSchema, prepareWrite),
		define(dataDir, "edit_file", editDescription, editSchema, prepareEdit),
		define(dataDir, "move_files", moveDescription, moveSchema, prepareMove),
	}
}

// Readers returns the tools that only read, described for a client whose one folder is the workspace.
func Readers(dataDir string) []tool.Tool {
	readers := Tools(dataDir)[:3]
	readers[0].Description = "Read a text file. In all these tools, a path is relative to the folder that is served."
	return readers
}

func define[A any](dataDir, name, description, schema string, prepare func(context.Context, *reach, A) (tool.Prepared, error)) tool.Tool {
	return tool.New(name, description, schema, func(ctx context.Context, env tool.Env, args A) (tool.Prepared, error) {
		r, err := newReach(dataDir, env)
		if err != nil {
			return tool.Prepared{}, err
		}
		return prepare(ctx, r, args)
	})
}
