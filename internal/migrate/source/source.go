// Package source finds the rows to import and accounts for every file: each is
// read in its own schema, as Hive would read it.
package source

import (
	"cmp"
	"slices"

	"github.com/chroaring/chroaring/internal/chsql"
	"github.com/chroaring/chroaring/internal/clickhouse"
	"github.com/chroaring/chroaring/internal/hive"
	"github.com/chroaring/chroaring/internal/migrate/exact"
)

// Derivation is one --column.
type Derivation struct{ Name, Expression string }

// Options say what to read, and how.
type Options struct {
	From      chsql.Endpoint
	Where     string
	Derived   []Derivation
	Bitmaps   []string
	Zone      string
	EscapedBy string
	// Target is the target's columns, if it exists. They lend their time zones,
	// and their names to files that have none.
	Target []chsql.Column
}

// zoneOf returns the zone of a column's wall-clock times, or "" for the server's.
func (o Options) zoneOf(name string, declared chsql.Type) string {
	for _, d := range o.Derived {
		if chsql.IndexOf(chsql.Identifiers(d.Expression), name) >= 0 && o.targetType(d.Name).Zone() != "" {
			name = d.Name
		}
	}
	return cmp.Or(o.Zone, declared.Zone(), o.targetType(name).Zone())
}

func (o Options) targetType(name string) chsql.Type {
	column, _ := chsql.FindColumn(o.Target, name)
	return column.Type
}

// blobColumns returns the names of the source's columns that the bitmaps come from.
func (o Options) blobColumns() (names []string) {
	for _, bitmap := range o.Bitmaps {
		if i := slices.IndexFunc(o.Derived, func(d Derivation) bool { return chsql.IndexOf([]string{d.Name}, bitmap) == 0 }); i >= 0 {
			names = append(names, chsql.Identifiers(o.Derived[i].Expression)...)
		} else {
			names = append(names, bitmap)
		}
	}
	return names
}

// Value is a column as the rows of one layout have it.
type Value struct {
	SQL   string
	Type  chsql.Type
	Rules exact.Rules
	// Complaint is the SQL for a message if reading the column altered it, or "".
	Complaint string

	isClamped bool // the complaint is about values that a --column can tell and deal with
}

// Layout is a way to read rows: a format and a schema that some files share.
type Layout struct {
	names   []string
	absent  []string     // those of the names that are only declared, and so NULL
	values  []Value      // one for each name, over the columns of read
	derived []chsql.Type // of each --column
	// read returns a subquery for some of the files. It has their paths in __file.
	read func(paths []string) string
	// malformed, for text, is read for the lines that read fails on.
	malformed func(paths []string) string
}

// Folder is one combination of values in name=value folders. A source with no
// such folders has a single Folder, with no values.
type Folder struct {
	Number int       // from 1
	Label  string    // as in a path
	Values []*string // nil stands for NULL
	Files  []*File
	// LeftOut is a file in it that Hive would read, but that the path does not match, or "".
	LeftOut string
}

// File is a data file, or the whole of a source that is not files.
type File struct {
	clickhouse.File
	Folder *Folder
	// Fault says why the file cannot be read. It then has no layout.
	Fault string

	layout  *Layout
	rows    uint64
	counted bool // rows is from the file's own metadata
}

// Source is the rows to import, as columns with the names that Hive knows.
type Source struct {
	// Columns are those of all files together, then the folders'. The types hold the values of every file.
	Columns []chsql.Column
	// Derived are the results of --column.
	Derived     []chsql.Column
	FolderNames []string
	// Folders are those that --where leaves.
	Folders []*Folder
	// RowCondition is what remains of --where once it has chosen the folders.
	RowCondition string
	Table        *clickhouse.Table // nil unless the source is one
	Notes        []string

	options         Options
	session         *clickhouse.Session
	folderCondition string
	listing         *listing // nil unless the source is files that we have listed
	layouts         []*Layout
}

// IsFiles is true if the source is files that we have listed.
func (s *Source) IsFiles() bool { return s.listing != nil }

// IsAboveTable is true for a folder such as env=prod in env=prod/tags/dt=1, which is no partition of the table.
// The innermost name always counts as one, since a partition can have plain folders inside it.
func (s *Source) IsAboveTable(name string) bool {
	return name != s.FolderNames[len(s.FolderNames)-1] && slices.ContainsFunc(hive.Folders(s.listing.tableFolder()+"/"), func(f hive.Folder) bool { return f.Name == name })
}

// Cluster returns the cluster that reads the files, or "".
func (s *Source) Cluster() string {
	if s.listing == nil {
		return ""
	}
	return s.listing.set.Cluster
}

// Reads returns the names of the source's columns that an expression mentions.
func (s *Source) Reads(expression string) (names []string) {
	for _, identifier := range chsql.Identifiers(expression) {
		if c, found := chsql.FindColumn(s.Columns, identifier); found && !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// Expression returns the SQL that --column gives for one of Derived.
func (s *Source) Expression(derived int) string { return s.options.Derived[derived].Expression }

// FilesOf returns the files in some folders.
func FilesOf(folders []*Folder) (files []*File) {
	for _, folder := range folders {
		files = append(files, folder.Files...)
	}
	return files
}
