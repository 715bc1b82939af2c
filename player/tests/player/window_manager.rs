//! Listens on a test's private X server for what a window asks of the window manager.
//!
//! Xvfb has no window manager, so a window that asks to cover the monitor keeps its size. The
//! request itself can be seen, though: it is a `_NET_WM_STATE` message to the root window, as the
//! Extended Window Manager Hints specify. This module speaks just enough of X11 to receive it.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

// These are the opcodes of requests.
const CHANGE_WINDOW_ATTRIBUTES: u8 = 2;
const INTERN_ATOM: u8 = 16;

// These are the first bytes of packets from the server. A message from another client has the top
// bit set.
const ERROR: u8 = 0;
const REPLY: u8 = 1;
const CLIENT_MESSAGE: u8 = 0x80 | 33;

const EVENT_MASK_ATTRIBUTE: u32 = 1 << 11;
const SUBSTRUCTURE_NOTIFY: u32 = 1 << 19;
const NET_WM_STATE_ADD: u32 = 1;

/// Every event, and every reply that this module asks for, has this size.
type Packet = [u8; 32];

fn u16_at(bytes: &[u8], offset: usize) -> usize {
    u16::from_le_bytes([bytes[offset], bytes[offset + 1]]).into()
}

fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..offset + 4].try_into().unwrap())
}

/// A connection that receives the messages which are sent to the root window.
pub(crate) struct RootListener {
    socket: UnixStream,
    events: Vec<Packet>,
}

impl RootListener {
    /// Connects to `display`, which has the form `:7`.
    pub(crate) fn connect(display: &str) -> Self {
        let path = format!("/tmp/.X11-unix/X{}", display.trim_start_matches(':'));
        let socket = UnixStream::connect(path).unwrap();
        let timeout = Duration::from_secs(60);
        socket.set_read_timeout(Some(timeout)).unwrap();
        let mut listener = Self {
            socket,
            events: Vec::new(),
        };
        let root = listener.handshake();
        let body = [root, EVENT_MASK_ATTRIBUTE, SUBSTRUCTURE_NOTIFY].map(u32::to_le_bytes);
        listener.send(CHANGE_WINDOW_ATTRIBUTES, body.as_flattened());
        // After one round trip, the server is known to have applied the event mask.
        listener.atom("_NET_WM_STATE");
        listener
    }

    /// Tells whether a window has asked to cover its monitor since the last call.
    pub(crate) fn take_fullscreen_request(&mut self) -> bool {
        // The replies arrive after all earlier events, so these round trips collect the events too.
        let state = self.atom("_NET_WM_STATE");
        let fullscreen = self.atom("_NET_WM_STATE_FULLSCREEN");
        self.events.drain(..).any(|event| {
            // The message's type is at byte 8, its action at 12, and the state to change at 16.
            event[0] == CLIENT_MESSAGE
                && u32_at(&event, 8) == state
                && u32_at(&event, 12) == NET_WM_STATE_ADD
                && u32_at(&event, 16) == fullscreen
        })
    }

    /// Opens a little-endian session of protocol version 11, and returns the root window's id.
    fn handshake(&mut self) -> u32 {
        let greeting = [b'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0];
        self.socket.write_all(&greeting).unwrap();
        let mut header = [0; 8];
        self.socket.read_exact(&mut header).unwrap();
        assert_eq!(header[0], REPLY, "the X server refused the connection");
        let mut setup = vec![0; 4 * u16_at(&header, 6)];
        self.socket.read_exact(&mut setup).unwrap();
        // The first screen follows 32 fixed bytes, the vendor's name and the pixel formats.
        let vendor_bytes = u16_at(&setup, 16).next_multiple_of(4);
        let format_bytes = 8 * usize::from(setup[21]);
        u32_at(&setup, 32 + vendor_bytes + format_bytes)
    }

    fn send(&mut self, opcode: u8, body: &[u8]) {
        let words = 1 + body.len().div_ceil(4);
        let mut request = vec![opcode, 0];
        request.extend((words as u16).to_le_bytes());
        request.extend(body);
        request.resize(4 * words, 0);
        self.socket.write_all(&request).unwrap();
    }

    /// Returns the server's number for `name`, and keeps the events that arrive before the reply.
    fn atom(&mut self, name: &str) -> u32 {
        let name_length = (name.len() as u32).to_le_bytes();
        self.send(INTERN_ATOM, &[&name_length, name.as_bytes()].concat());
        loop {
            let mut packet: Packet = [0; 32];
            self.socket.read_exact(&mut packet).unwrap();
            match packet[0] {
                ERROR => panic!("the X server reports error {}", packet[1]),
                REPLY => return u32_at(&packet, 8),
                _ => self.events.push(packet),
            }
        }
    }
}
