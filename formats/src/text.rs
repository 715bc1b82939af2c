//! Text helpers that the command lines and the scene file parser share.

/// The candidate that is spelt most like `word`, whatever the letter case.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and no valid word is long.
    let word: String = word
        .chars()
        .take(100)
        .flat_map(char::to_lowercase)
        .collect();
    let likeness =
        |candidate: &str| strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase());
    candidates
        .into_iter()
        .min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
}

/// Like [`nearest`], for paths. A path that is typed is often only the start or the end of the one
/// that is meant, so `path` is also compared with the text before and the text after each of a
/// candidate's slashes. Of equally near candidates, the shortest wins.
pub fn nearest_path<'a>(
    path: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let path: String = path
        .chars()
        .take(300)
        .flat_map(char::to_lowercase)
        .collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let mut best = strsim::sorensen_dice(&path, &candidate);
        for (slash, _) in candidate.match_indices('/') {
            for run in [&candidate[..slash], &candidate[slash + 1..]] {
                best = best.max(strsim::sorensen_dice(&path, run));
            }
        }
        best
    };
    let scored = candidates.into_iter().map(|name| (likeness(name), name));
    let (_, nearest) = scored.min_by(|(a_score, a), (b_score, b)| {
        b_score.total_cmp(a_score).then(a.len().cmp(&b.len()))
    })?;
    Some(nearest)
}

/// Exactly `N` finite numbers with commas between them, as command lines give vectors.
pub fn numbers<const N: usize>(text: &str) -> Option<[f64; N]> {
    let finite = |word: &str| {
        word.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    };
    text.split(',')
        .map(finite)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

/// Returns `text` with its control characters escaped, so that names quoted from files cannot send
/// escape sequences to the terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|character| {
            if character.is_control() {
                character.escape_default().to_string()
            } else {
                character.to_string()
            }
        })
        .collect()
}

/// A command-line parser for a path that ends in one of `extensions`, in any letter case.
pub fn path_ending_in(
    extensions: &'static [&'static str],
) -> impl Fn(&str) -> Result<std::path::PathBuf, String> + Clone {
    move |text| {
        let path = std::path::PathBuf::from(text);
        let extension = path.extension().unwrap_or_default();
        if extensions
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
        {
            Ok(path)
        } else {
            Err(format!(
                "the name must end in .{}",
                extensions.join(" or .")
            ))
        }
    }
}

/// Returns the message that no `what` is called `name`, with the nearest of `names` as a hint.
pub fn unknown_name<'a>(
    what: &str,
    name: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> String {
    let candidates = names.into_iter().filter(|name| !name.is_empty());
    match nearest(name, candidates) {
        Some(hint) => format!("no {what} is named `{name}`; the nearest is `{hint}`"),
        None => format!("no {what} is named `{name}`"),
    }
}
