"""Where two tubes, or two groups of tubes, differ by more than chance. See docs/differences.md."""
