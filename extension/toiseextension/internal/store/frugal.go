package store

import "github.com/cockroachdb/pebble/v2/vfs"

// frugalFS keeps Pebble from reserving a whole memtable of disk for each log, which would dwarf most graphs.
type frugalFS struct{ vfs.FS }

type frugalFile struct{ vfs.File }

func (frugalFile) Preallocate(_, _ int64) error { return nil }

func (fs frugalFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return frugal(fs.FS.Create(name, category))
}

func (fs frugalFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return frugal(fs.FS.ReuseForWrite(oldName, newName, category))
}

func (fs frugalFS) Unwrap() vfs.FS { return fs.FS }

func frugal(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return frugalFile{file}, nil
}
