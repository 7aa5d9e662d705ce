"""The control groups and dialogs that pages share. Each owns its layout, frames and actions."""
