//! What Windows does in its own way.

#![expect(unsafe_code, reason = "std has no way to set a folder's ACL or a handle's inheritance")]

use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, LocalFree, SetHandleInformation};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::CreateDirectoryW;
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};
use windows_sys::w;

pub fn shell(line: &str) -> Command {
    keep_own_streams();
    let mut shell = Command::new("cmd");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{line}\""));
    shell
}

/// No harness's sandbox is entered on Windows.
pub fn shell_inside(_: &[std::ffi::OsString], _: &Path, _: &str) -> Option<Command> {
    None
}

/// Lets a child outlive this process and its console.
pub fn detach(child: &mut Command) {
    keep_own_streams();
    child.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
}

/// A child inherits every handle that can be inherited, and the harness waits for whoever holds its pipes.
fn keep_own_streams() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // SAFETY: this only clears a flag, and fails harmlessly on a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

pub fn kill_tree(leader: u32) {
    let _ = Command::new("taskkill").args(["/t", "/f", "/pid", &leader.to_string()]).output();
}

/// The folder takes no rights from its parent. It, and all that is made in it, is for its owner.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        ..SECURITY_ATTRIBUTES::default()
    };
    let rights = w!("D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)");
    // SAFETY: both strings end in a zero, and the descriptor is freed after its one use.
    unsafe {
        let descriptor = &raw mut attributes.lpSecurityDescriptor;
        let is_made = ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rights,
            SDDL_REVISION_1,
            descriptor,
            ptr::null_mut(),
        ) != 0
            && CreateDirectoryW(name.as_ptr(), &raw const attributes) != 0;
        let result = if is_made { Ok(()) } else { Err(io::Error::last_os_error()) };
        LocalFree(attributes.lpSecurityDescriptor);
        result
    }
}
