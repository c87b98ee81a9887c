"""Files in and out: from uploaded bytes to items, and from records to downloads. Labeling tools' files too."""
