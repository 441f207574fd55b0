"""What every other part may use: errors, names, arguments, arrays, progress, text layout and writing."""
