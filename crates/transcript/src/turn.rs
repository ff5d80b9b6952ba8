//! What a harness that marks its turns has shown of the current one.

use crate::event::Event;
use crate::format::Sink;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Turn {
    /// Between turns, or in a transcript that does not mark them.
    #[default]
    Idle,
    Started,
    Prompted,
    Working,
}

impl Turn {
    pub fn prompt(&mut self, text: &str, out: &mut Sink<'_>) {
        out.prompt(text, *self == Self::Working);
        if *self == Self::Started {
            *self = Self::Prompted;
        }
    }

    /// The agent says or calls something. If nobody prompted this turn, the harness woke it.
    pub fn work(&mut self, out: &mut Sink<'_>) {
        if *self == Self::Started {
            out.push(Event::Wake);
        }
        if *self != Self::Idle {
            *self = Self::Working;
        }
    }
}
