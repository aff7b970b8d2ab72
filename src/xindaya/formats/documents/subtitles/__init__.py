"""Filters for SubRip and WebVTT subtitles."""
