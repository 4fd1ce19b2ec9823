//! The boundary with JavaScript. All memory is allocated here: the host only reads a message, or fills a buffer.
//!
//! Any import may throw, which leaves the module without running destructors. The host never uses that instance again.
#![expect(unsafe_code, reason = "imports and exports pass raw pointers")]

mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Writes the message whose length the host gave last.
        pub fn receive(buffer: *mut u8);
        /// Reads a question for the `include` callback, and gives the length of the answer.
        pub fn include(question: *const u8, length: usize) -> usize;
        /// Reads the response to the request.
        pub fn respond(response: *const u8, length: usize);
        /// Reads the message of a panic, and throws it.
        pub fn fail(message: *const u8, length: usize);
    }
}

/// Answers the request of this length that the host holds.
#[unsafe(no_mangle)]
extern "C" fn run(length: usize) {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    let response = crate::answer(&receive(length)).to_string();
    // SAFETY: the host only reads these bytes, and only during the call.
    unsafe { imports::respond(response.as_ptr(), response.len()) }
}

/// Puts a question to the `include` callback, and gives its answer.
pub fn include(question: &str) -> Vec<u8> {
    // SAFETY: the host only reads these bytes, and only during the call.
    let length = unsafe { imports::include(question.as_ptr(), question.len()) };
    receive(length)
}

fn receive(length: usize) -> Vec<u8> {
    let mut message = vec![0; length];
    // SAFETY: the host writes as many bytes as it said, and the buffer has that length.
    unsafe { imports::receive(message.as_mut_ptr()) };
    message
}

fn fail(message: &str) {
    // SAFETY: the host only reads these bytes, and only during the call.
    unsafe { imports::fail(message.as_ptr(), message.len()) }
}
