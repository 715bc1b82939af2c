//! Rhai's built-in functions, each behind a wrapper that charges the meter for its work before it
//! is done.
//!
//! A function's *receiver* is its first argument, which is the object in a method call.

use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rhai::{
    Array, Blob, Caches, Dynamic, Engine, EvalContext, FnPtr, FuncRegistration, ImmutableString,
    Map, Module, NativeCallContext, RhaiFunc, Scope,
};

use crate::fault::RhaiResult;
use crate::limits::{BYTES_PER_OPERATION, Limit, MAX_TEXT_BYTES, MAX_VALUE_BYTES};
use crate::meter::{Meter, SharedMeter};
use crate::size::{ITEM_BYTES, Size};

/// Functions by name, with the numbers of parameters that each can have.
#[derive(Clone, Default)]
pub(crate) struct Signatures(BTreeMap<String, BTreeSet<usize>>);

impl Signatures {
    pub(crate) fn add(&mut self, name: &str, parameters: usize) {
        self.0.entry(name.into()).or_default().insert(parameters);
    }

    pub(crate) fn contains(&self, name: &str, parameters: usize) -> bool {
        self.0
            .get(name)
            .is_some_and(|counts| counts.contains(&parameters))
    }

    pub(crate) fn parameters(&self, name: &str) -> impl Iterator<Item = usize> {
        self.0.get(name).into_iter().flatten().copied()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// Functions whose cost does not depend on the contents of the list, map or blob that they are
/// called on.
const CONSTANT_TIME: [&str; 17] = [
    "len",
    "get$len",
    "is_empty",
    "get$is_empty",
    "get",
    "set",
    "push",
    "pop",
    "append",
    "+=",
    "mixin",
    "fill_with",
    "clear",
    "truncate",
    "tag",
    "get$tag",
    "set_tag",
];

/// Functions that move a list's items without reading them.
const SHIFTING: [&str; 5] = ["insert", "remove", "shift", "chop", "reverse"];

/// Functions that go straight to one key when they are called on a map.
const KEYED: [&str; 2] = ["contains", "remove"];

/// Whether a function may be charged less than a scan of its first argument.
pub(crate) fn skips_receiver(name: &str) -> bool {
    CONSTANT_TIME.contains(&name) || SHIFTING.contains(&name) || KEYED.contains(&name)
}

/// Puts a wrapper in front of each built-in function that takes or makes a value of unbounded size.
/// Returns the signatures of all built-in functions.
pub(crate) fn wrap_built_ins(engine: &mut Engine, meter: &SharedMeter) -> Signatures {
    let unbounded_types = [
        TypeId::of::<Array>(),
        TypeId::of::<Map>(),
        TypeId::of::<Blob>(),
        TypeId::of::<ImmutableString>(),
        TypeId::of::<FnPtr>(),
        TypeId::of::<Dynamic>(),
    ];
    let functions =
        engine.collect_fn_metadata(None, |function| Some(function.metadata.clone()), true);
    let mut signatures = Signatures::default();
    let mut wrappers = Module::new();
    for function in functions {
        let name = function.name.as_str();
        signatures.add(name, function.num_params);
        let returns_unbounded = name == "blob" || name == "get_fn_metadata_list";
        let takes_unbounded = function
            .param_types
            .iter()
            .any(|parameter| unbounded_types.contains(parameter));
        if returns_unbounded || takes_unbounded {
            let original = find_original(engine, name, &function.param_types);
            let wrapper = wrapper(name, original, meter.clone());
            FuncRegistration::new(name).set_into_module_raw(
                &mut wrappers,
                &function.param_types,
                wrapper,
            );
        }
    }
    engine.register_global_module(wrappers.into());
    signatures
}

/// Returns Rhai's implementation of a built-in function. Rhai exposes it only through the call
/// cache, which stores a function on its second call, so this calls it twice with empty arguments.
fn find_original(engine: &Engine, name: &str, parameters: &[TypeId]) -> RhaiFunc {
    #[derive(Clone)]
    struct AnyOtherType;

    let samples: [Dynamic; 12] = [
        Dynamic::UNIT,
        false.into(),
        0_i64.into(),
        0_f64.into(),
        ' '.into(),
        "".into(),
        Array::new().into(),
        Map::new().into(),
        Dynamic::from_blob(Blob::new()),
        FnPtr::new("f").expect("it is a name").into(),
        (0..0_i64).into(),
        (0..=0_i64).into(),
    ];
    let sample = |parameter: &TypeId| {
        let sample = samples.iter().find(|sample| sample.type_id() == *parameter);
        sample
            .cloned()
            .unwrap_or_else(|| Dynamic::from(AnyOtherType))
    };
    let mut caches = Caches::new();
    for _ in 0..2 {
        let mut arguments: Vec<Dynamic> = parameters.iter().map(sample).collect();
        let mut global = engine.new_global_runtime_state();
        let mut scope = Scope::new();
        let mut context = EvalContext::new(engine, &mut global, &mut caches, &mut scope, None);
        // The call is made only to fill the cache, so it does not matter whether it fails.
        _ = context.call_native_fn_raw(name, false, &mut Vec::from_iter(&mut arguments));
    }
    let cached = caches
        .fn_resolution_cache_mut()
        .dict
        .values()
        .flatten()
        .next();
    cached
        .unwrap_or_else(|| panic!("this version of Rhai does not cache `{name}`"))
        .func
        .clone()
}

/// A function that charges for a call of `original`, makes that call, and then charges for its
/// result.
fn wrapper(name: &str, original: RhaiFunc, meter: SharedMeter) -> RhaiFunc {
    let is_method = original.is_method();
    let is_pure = original.is_pure();
    let name = name.to_owned();
    let func = Arc::new(
        move |context: Option<NativeCallContext>, arguments: &mut [&mut Dynamic]| {
            let context = context.expect("the wrapper asks for it");
            charge(&mut meter.lock(), &name, arguments)?;
            let mut result = call(&name, &original, context, arguments)?;
            let mut meter = meter.lock();
            if is_method {
                shrink_allocation(arguments[0]);
                if let Ok(text) = arguments[0].as_immutable_string_ref() {
                    meter.update_longest_text(text.len() as u64);
                }
            }
            shrink_allocation(&mut result);
            let size = meter.copy(&result)?;
            if name == "print" {
                meter.spend(size.text_bytes)?;
            }
            Ok(result)
        },
    );
    if is_method {
        RhaiFunc::Method {
            func,
            has_context: true,
            is_pure,
            is_volatile: true,
        }
    } else {
        RhaiFunc::Pure {
            func,
            has_context: true,
            is_pure,
            is_volatile: true,
        }
    }
}

/// Calls a built-in function, or a replacement for one that cannot be metered.
fn call(
    name: &str,
    original: &RhaiFunc,
    context: NativeCallContext,
    arguments: &mut [&mut Dynamic],
) -> RhaiResult<Dynamic> {
    // Rhai's character iterator cannot be measured, so return the string, which a loop iterates in
    // the same way.
    if name == "chars" || name == "get$chars" {
        return match arguments {
            [text] => Ok(text.clone()),
            _ => context.call_native_fn_raw("sub_string", true, arguments),
        };
    }
    if let ("dedup", [list, comparer]) = (name, &mut *arguments) {
        return dedup(&context, list, comparer);
    }
    match (original.get_plugin_fn(), original.get_native_fn()) {
        (Some(plugin), _) => plugin.call(Some(context), arguments),
        (_, Some(native)) => native(Some(context), arguments),
        _ => unreachable!("a built-in function is native"),
    }
}

/// Replaces Rhai's `dedup`, which goes on through the list when its comparer fails, however long
/// each failure takes.
fn dedup(
    context: &NativeCallContext,
    list: &mut Dynamic,
    comparer: &Dynamic,
) -> RhaiResult<Dynamic> {
    let comparer = match comparer.read_lock::<FnPtr>() {
        Some(function) => function.clone(),
        None => FnPtr::new(comparer.to_string())?,
    };
    let mut failure = None;
    list.as_array_mut()?.dedup_by(|later, earlier| {
        if failure.is_some() {
            return false;
        }
        match comparer.call_raw(context, None, [earlier.clone(), later.clone()]) {
            Ok(verdict) => verdict.as_bool() == Ok(true),
            Err(error) => {
                failure = Some(error);
                false
            }
        }
    });
    failure.map_or(Ok(Dynamic::UNIT), Err)
}

/// The cost of listing every registered function.
const METADATA_LIST_OPERATIONS: u64 = 50_000;

/// How much of each kind of work takes as long as one of the interpreter's operations.
const SHIFTED_ITEMS_PER_OPERATION: u64 = 64;
const SORTED_ITEMS_PER_OPERATION: u64 = 4;
const FORMATTED_BYTES_PER_OPERATION: u64 = 8;
const MATCHED_BYTES_PER_OPERATION: u64 = 8;
const READ_TEXT_BYTES_PER_OPERATION: u64 = 32;
const NEW_TEXT_BYTES_PER_OPERATION: u64 = 16;
const KEY_COMPARISONS_PER_OPERATION: u64 = 64;

/// Charges for reading the arguments, which is all that most functions do, and then for the
/// functions that do more.
fn charge(meter: &mut Meter, name: &str, arguments: &[&mut Dynamic]) -> RhaiResult<()> {
    if name == "get_fn_metadata_list" {
        meter.spend(METADATA_LIST_OPERATIONS)?;
    }
    let Some((receiver, others)) = arguments.split_first() else {
        return Ok(());
    };
    let mut last_size = Size::default();
    for argument in others {
        last_size = meter.copy(argument)?;
    }
    if let Ok(text) = receiver.as_immutable_string_ref() {
        meter.scan(receiver)?;
        return charge_text(meter, name, &text, others);
    }
    let items = match (receiver.as_array_ref(), receiver.as_blob_ref()) {
        (Ok(list), _) => list.len() as u64,
        (_, Ok(blob)) => blob.len() as u64,
        _ => 0,
    };
    if CONSTANT_TIME.contains(&name) || (receiver.is_map() && KEYED.contains(&name)) {
        return Ok(());
    }
    if SHIFTING.contains(&name) {
        return meter.spend(items / SHIFTED_ITEMS_PER_OPERATION);
    }
    let size = meter.scan(receiver)?;
    match name {
        "blob" => charge_new_text(meter, length(receiver)),
        "pad" if receiver.is_blob() => charge_new_text(meter, length(others[0])),
        "pad" => {
            let added = length(others[0])
                .saturating_sub(items)
                .saturating_mul(ITEM_BYTES + last_size.bytes);
            if added > MAX_VALUE_BYTES {
                return Err(meter.stop(Limit::Value));
            }
            meter.charge_memory(added)?;
            meter.spend(added / BYTES_PER_OPERATION)
        }
        // These copy their second argument once for each item of the receiver.
        "contains" | "index_of" | "dedup" if !others.is_empty() => {
            let argument = meter.scan(others[0])?;
            meter.spend(items * argument.bytes / BYTES_PER_OPERATION)
        }
        "sort" | "sort_desc" | "order" | "order_desc" => {
            let passes = u64::from(items.max(1).ilog2());
            let operations_per_pass =
                items / SORTED_ITEMS_PER_OPERATION + size.text_bytes / BYTES_PER_OPERATION;
            meter.spend(passes * operations_per_pass)
        }
        "to_string" | "to_debug" | "to_json" | "print" | "debug" | "to_array" | "as_string" => {
            meter.spend(size.bytes / FORMATTED_BYTES_PER_OPERATION)
        }
        _ => Ok(()),
    }
}

/// Charges for a function that is called on a string.
fn charge_text(
    meter: &mut Meter,
    name: &str,
    text: &str,
    others: &[&mut Dynamic],
) -> RhaiResult<()> {
    let bytes = text.len() as u64;
    match name {
        "len" | "get$len" | "is_empty" | "get$is_empty" | "bytes" | "get$bytes" | "starts_with"
        | "ends_with" => Ok(()),
        "pad" => charge_new_text(meter, length(others[0])),
        "replace" => {
            meter.spend(bytes / MATCHED_BYTES_PER_OPERATION)?;
            let pattern = others[0].to_string();
            let replacement = others[1].to_string();
            let matches = text.matches(&pattern).count() as u64;
            let new_bytes =
                bytes - matches * pattern.len() as u64 + matches * replacement.len() as u64;
            charge_new_text(meter, new_bytes)
        }
        // Rhai compares each key of an object with all those before it.
        "parse_json" => {
            let keys = text.matches(':').count() as u64;
            meter.spend(bytes + keys.pow(2) / KEY_COMPARISONS_PER_OPERATION)
        }
        _ => meter.spend(bytes / READ_TEXT_BYTES_PER_OPERATION),
    }
}

/// Charges for a string or a blob that is about to be allocated.
fn charge_new_text(meter: &mut Meter, bytes: u64) -> RhaiResult<()> {
    if bytes > MAX_TEXT_BYTES {
        return Err(meter.stop(Limit::Text));
    }
    meter.charge_memory(bytes)?;
    meter.spend(bytes / NEW_TEXT_BYTES_PER_OPERATION)
}

/// Reads an argument as a length. One that is negative or not an integer counts as 0.
fn length(argument: &Dynamic) -> u64 {
    argument.as_int().map_or(0, |length| length.max(0) as u64)
}

/// Frees the unused capacity of a list, blob or text that has shrunk, since no [`Size`] would show
/// it.
fn shrink_allocation(value: &mut Dynamic) {
    let is_wasteful = |length: usize, capacity: usize| capacity > 3 * length + 32;
    if let Ok(mut list) = value.as_array_mut()
        && is_wasteful(list.len(), list.capacity())
    {
        list.shrink_to_fit();
    }
    if let Ok(mut blob) = value.as_blob_mut()
        && is_wasteful(blob.len(), blob.capacity())
    {
        blob.shrink_to_fit();
    }
    if let Ok(mut text) = value.as_immutable_string_mut()
        && let Some(text) = text.get_mut()
        && is_wasteful(text.len(), text.capacity())
    {
        text.shrink_to_fit();
    }
}
