//! The component as a host sees it through the WIT. A trap fails the test.

use std::sync::LazyLock;

use exports::turnproof::supervisor::{io, supervisor as wit};
use host_tests::host::{CWD, Host, POLICY_PATH, Seen};
use turnproof_core::host::{
    Answer, Command, Credential, End, FileInfo, FileKind, GitCommand, Need, Request, Unreadable,
};
use turnproof_core::stop::Stop;
use wasmtime::component::{Component, Linker, ResourceAny};
use wasmtime::{Config, Engine, Store, Strategy};

wasmtime::component::bindgen!({ path: "../wit", world: "turnproof" });

pub fn component() -> &'static Component {
    static COMPONENT: LazyLock<Component> = LazyLock::new(|| {
        let engine = Engine::new(Config::new().strategy(Strategy::Winch)).unwrap();
        Component::from_file(&engine, host_tests::built::component()).unwrap()
    });
    &COMPONENT
}

pub struct Wasm {
    store: Store<()>,
    supervisor: wit::Guest,
    session: ResourceAny,
}

impl Wasm {
    pub fn new() -> Self {
        let engine = component().engine();
        let mut store = Store::new(engine, ());
        let world = Turnproof::instantiate(&mut store, component(), &Linker::new(engine)).unwrap();
        let supervisor = world.turnproof_supervisor_supervisor().clone();
        let session = supervisor.session().call_constructor(&mut store, None).unwrap();
        Self { store, supervisor, session }
    }

    pub fn health(&mut self, stop: &Stop, log: &[u8]) -> String {
        self.supervisor.call_health(&mut self.store, &lower_stop(stop, ""), log).unwrap()
    }
}

impl Host for Wasm {
    fn feed(&mut self, chunk: &[u8]) -> Result<(), String> {
        self.supervisor.session().call_feed(&mut self.store, self.session, chunk).unwrap()
    }

    fn stop(&mut self, stop: &Stop, policy: &str) -> Result<Seen, String> {
        let Self { store, supervisor, session } = self;
        let mut seen = Seen::default();
        let mut progress = supervisor
            .session()
            .call_stop(&mut *store, *session, &lower_stop(stop, policy))
            .unwrap()?;
        let verdict = loop {
            match progress {
                wit::Progress::Done(verdict) => break verdict,
                wit::Progress::Needs(needs) => {
                    let answers: Vec<_> =
                        needs.into_iter().map(|need| lower(seen.answer(&lift(need)))).collect();
                    progress = supervisor
                        .session()
                        .call_resume(&mut *store, *session, &answers)
                        .unwrap()?;
                }
            }
        };
        let mut rows = verdict.rows;
        if let Some(follow_up) = verdict.follow_up {
            let mut answer = None;
            loop {
                let step = supervisor
                    .follow_up()
                    .call_advance(&mut *store, follow_up, stop.now, answer.as_ref())
                    .unwrap();
                rows.extend(step.rows);
                seen.mail.extend(step.mail);
                let Some(need) = step.need else { break };
                answer = Some(lower(seen.answer(&lift(need))));
            }
            follow_up.resource_drop(&mut *store).unwrap();
        }
        Ok(Seen {
            key: verdict.key,
            action: format!("{:?}", verdict.action),
            steer: verdict.steer,
            notice: verdict.notice,
            rows: rows.into_iter().map(|row| (row.file, row.line)).collect(),
            state: verdict.state,
            ..seen
        })
    }
}

fn lower_stop(stop: &Stop, policy: &str) -> wit::Stop {
    let stop = stop.clone();
    wit::Stop {
        restraint: None,
        now: stop.now,
        seed: stop.seed,
        cwd: CWD.into(),
        session_id: stop.session,
        transcript: stop.transcript,
        message: stop.message,
        sent_back: stop.sent_back,
        background: stop.background,
        state: stop.state,
        mail: stop.mail,
        jev: stop.jev.map(|jev| wit::JevSettings { base_url: jev.base_url, model: jev.model }),
        secrets: stop.secrets,
        settings: vec![wit::SettingsFile {
            role: wit::Role::User,
            path: POLICY_PATH.into(),
            content: Ok(policy.into()),
        }],
    }
}

fn lift(need: io::Need) -> Need {
    match need {
        io::Need::SubagentLog(id) => Need::SubagentLog { id },
        io::Need::File(query) => Need::File { path: query.path, limit: query.limit },
        io::Need::FileInfo(paths) => Need::FileInfo(paths),
        io::Need::Git(io::GitCommand { args, env, stdin }) => {
            Need::GitCommand(GitCommand { args, env, stdin })
        }
        io::Need::Command(io::Command {
            run,
            dir,
            stdin,
            base,
            timeout_ms,
            limit,
            is_confined,
            expected_ms,
        }) => Need::Command(Command {
            run,
            dir,
            stdin,
            base,
            timeout_ms,
            limit,
            is_confined,
            expected_ms,
        }),
        io::Need::Http(io::Request { url, credential, body, timeout_ms }) => {
            Need::Http(Request { url, credential: lift_key(credential), body, timeout_ms })
        }
        io::Need::Memory(key) => Need::Memory { key },
        io::Need::Wait(ms) => Need::Wait { ms },
        io::Need::Secret(credential) => Need::Secret(lift_key(credential)),
    }
}

fn lift_key(credential: io::Credential) -> Credential {
    match credential {
        io::Credential::Anonymous => Credential::Anonymous,
        io::Credential::Jev => Credential::Jev,
        io::Credential::Variable(name) => Credential::Variable(name),
    }
}

/// Covers the answers that [`Seen::answer`] gives.
fn lower(answer: Answer) -> io::Answer {
    match answer {
        Answer::Bytes(Ok(bytes)) => io::Answer::Bytes(Ok(bytes)),
        Answer::Bytes(Err(Unreadable::Missing)) => io::Answer::Bytes(Err(io::Unreadable::Missing)),
        Answer::FileInfo(infos) => {
            let infos =
                infos.into_iter().map(|FileInfo { real_path, kind, size, modified, born }| {
                    let kind = if kind == FileKind::File {
                        io::FileKind::File
                    } else {
                        io::FileKind::Missing
                    };
                    io::FileInfo { real_path, kind, size, modified, born }
                });
            io::Answer::FileInfo(infos.collect())
        }
        Answer::Command(done) => {
            let end = match done.end {
                End::Exited(code) => io::End::Exited(code),
                End::NoSandbox => io::End::NoSandbox,
                End::TimedOut => io::End::TimedOut,
                End::Broke(why) => io::End::Broke(why),
            };
            io::Answer::Command(io::Completion {
                end,
                stdout: done.stdout,
                stderr: done.stderr,
                elapsed_ms: done.elapsed_ms,
            })
        }
        Answer::Http(Ok(reply)) => io::Answer::Http(Ok(io::Response {
            status: reply.status,
            headers: reply.headers,
            body: reply.body,
        })),
        Answer::Waited => io::Answer::Waited,
        other => unreachable!("{other:?} is never given"),
    }
}
