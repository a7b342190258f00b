-- The detector that placed a face's start: 'viola-jones', 'yunet', or NULL if only a given box did.
ALTER TABLE faces ADD COLUMN detector TEXT;
UPDATE faces SET detector = iif(landmarks IS NULL, 'viola-jones', 'yunet')
WHERE landmarks IS NOT NULL OR origin = 'detected';

-- One row for a video, however many files hold it.
CREATE TABLE videos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    content_hash TEXT NOT NULL UNIQUE,  -- SHA-256 of the file.
    scanned_with TEXT NOT NULL
);

-- A frame that holds a kept face is a photo. Its `content_hash` is the video's id, '@' and its time.
ALTER TABLE photos ADD COLUMN video_id INTEGER REFERENCES videos ON DELETE CASCADE;
ALTER TABLE photos ADD COLUMN time REAL;  -- Seconds into the video.
CREATE INDEX photos_by_video ON photos (video_id) WHERE video_id IS NOT NULL;

-- A video's file has a row of its own, without a photo, and one more for each frame, with `frame` set.
ALTER TABLE files ADD COLUMN video_id INTEGER REFERENCES videos ON DELETE CASCADE;
ALTER TABLE files ADD COLUMN frame INTEGER NOT NULL DEFAULT 0;
DROP INDEX files_by_path;
CREATE UNIQUE INDEX files_by_path ON files (folder_id, path) WHERE NOT missing AND NOT frame;
CREATE INDEX files_by_video ON files (video_id) WHERE video_id IS NOT NULL;

-- One face, followed through a shot from one time to another. Tracks that share a time are two people.
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
    first_time REAL NOT NULL,
    last_time REAL NOT NULL
);
CREATE INDEX tracks_by_video ON tracks (video_id, first_time);
ALTER TABLE faces ADD COLUMN track_id INTEGER REFERENCES tracks ON DELETE SET NULL;
CREATE INDEX faces_by_track ON faces (track_id) WHERE track_id IS NOT NULL;

-- How much of `taken_at` is known: 'year', 'month', 'day' or 'second'.
ALTER TABLE photos ADD COLUMN taken_precision TEXT NOT NULL DEFAULT 'second';
