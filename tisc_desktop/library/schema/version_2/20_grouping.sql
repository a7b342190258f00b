-- How far the head is turned, in rough degrees: 0 is frontal, and above 0 it looks to the picture's right.
-- NULL for a face without landmarks.
ALTER TABLE alignments ADD COLUMN yaw REAL;

-- Format 1 has no poses, and its recogniser saw five-point crops. The next grouping mends both from the patches.
INSERT OR REPLACE INTO settings (key, value) SELECT 'grouping_due', 'true' WHERE EXISTS (SELECT 1 FROM faces);
