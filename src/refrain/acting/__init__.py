"""The one path of every step, recorded or replayed: resolve, fence, deliver, settle, verify."""
