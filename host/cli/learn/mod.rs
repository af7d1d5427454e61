//! `learn`: the exercises. `warpsmith-learn` has them and grades them; here is the learner's side.

mod class;
mod folder;
mod overview;
mod verdict;
mod watch;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use folder::Folder;
use warpsmith_learn::{Exercise, Result};

use crate::error::Error;
use crate::output::Output;

#[derive(Args)]
pub struct LearnArgs {
    /// The exercise to grade. With none, the exercises are laid out in a folder
    name: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
    /// The folder of the exercises [default: the one you are in, or ./warpsmith-exercises]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The seed of the random inputs
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Subcommand)]
enum Action {
    /// List the exercises, and which of them are done
    List,
    /// Give a hint
    Hint {
        /// The exercise [default: the first that is not done]
        name: Option<String>,
    },
    /// Grade each exercise as it is saved, and move on when it passes
    Watch {
        /// The exercise to start with [default: the first that is not done]
        name: Option<String>,
    },
    /// Grade every exercise afresh: your own, or those of a whole class
    Grade {
        /// A folder for each student, which is only read [default: your own]
        #[arg(value_name = "FOLDER")]
        students: Vec<PathBuf>,
        /// Grade these exercises, and no others
        #[arg(long, value_name = "NAME", value_delimiter = ',')]
        only: Vec<String>,
    },
}

impl LearnArgs {
    /// clap lets `learn vecadd hint` through, and that name would go unused.
    pub fn has_name_before_action(&self) -> bool {
        self.name.is_some() && self.action.is_some()
    }
}

pub fn run(args: &LearnArgs, is_json: bool) -> Result<Output, Error> {
    Ok(dispatch(args, is_json)?)
}

fn dispatch(args: &LearnArgs, is_json: bool) -> Result<Output> {
    let (folder, seed) = (Folder::find(args.dir.as_deref()), args.seed);
    let named_or_next = |name: &Option<String>| match name {
        Some(name) => Exercise::named(name).map(Some),
        None => Ok(folder.next()),
    };
    match (&args.action, &args.name) {
        (None, None) => {
            folder.lay_out()?;
            Ok(overview::welcome(&folder))
        }
        (None, Some(name)) => {
            let exercise = Exercise::named(name)?;
            verdict::grade(&folder, &folder.grader()?, exercise, seed)
        }
        (Some(Action::List), _) => Ok(overview::list(&folder)),
        (Some(Action::Hint { name }), _) => Ok(overview::hint(named_or_next(name)?)),
        (Some(Action::Watch { name }), _) => {
            watch::run(&folder, named_or_next(name)?, seed, is_json)
        }
        (Some(Action::Grade { students, only }), _) => class::grade(&folder, students, only, seed),
    }
}
