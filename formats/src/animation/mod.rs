//! Skins, morphs and clips, and the poses that they give on the CPU.
//!
//! A model that can move is a [`Rig`]: a contiguous range of the scene's nodes. Skins, clips and
//! skeletons index nodes from the start of that range, so every placement of a model shares them.

mod animator;
mod binding;
mod bone_transform;
mod boxes;
mod character;
mod clip;
mod condition;
mod deformable;
mod deformation;
mod gait;
mod leg;
mod packing;
mod parameter;
mod pose;
mod roles;
mod skeleton;
mod skeleton_pose;
mod track;

pub use animator::{
    Animator, BlendEntry, ClipEvent, FootIk, Layer, RootMotionMode, SPEED, Spring, State,
    Transition,
};
pub use binding::{BoundAnimator, find_clip};
pub use bone_transform::BoneTransform;
pub use boxes::JointBoxes;
pub use character::{Character, Cue, Waypoint};
pub use clip::Clip;
pub use condition::Condition;
pub use deformable::{Deformable, Level, Surface};
pub use deformation::{Deformation, Influence, Morph, MorphDelta, MorphShape};
pub use gait::Gait;
pub use leg::Leg;
pub use parameter::{CameraValue, LightValue, MaterialValue, Parameter, ParameterTarget};
pub use pose::{Pose, Rig, Skin};
pub use roles::{Finger, Limb, Role, Side};
pub use skeleton::{Bone, BoneMorph, Skeleton};
pub use skeleton_pose::SkeletonPose;
pub use track::{Interpolation, ParameterTrack, Property, Track};
