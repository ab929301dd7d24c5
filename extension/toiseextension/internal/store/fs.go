package store

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// pebbleFS is the file system as Pebble is given it.
type pebbleFS struct{ vfs.FS }

// frugalFile reserves no disk ahead of use. A whole memtable for each log would dwarf most graphs.
type frugalFile struct{ vfs.File }

func (frugalFile) Preallocate(_, _ int64) error { return nil }

func (fs pebbleFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	// Pebble syncs a new manifest's name together with the marker that points to it,
	// which leaves a file system free to keep only the marker.
	if strings.HasPrefix(fs.PathBase(name), "marker.manifest.") {
		if err := syncDir(fs.FS, fs.PathDir(name)); err != nil {
			return nil, err
		}
	}
	return frugal(fs.FS.Create(name, category))
}

func (fs pebbleFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return frugal(fs.FS.ReuseForWrite(oldName, newName, category))
}

func (fs pebbleFS) Unwrap() vfs.FS { return fs.FS }

func frugal(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return frugalFile{file}, nil
}
