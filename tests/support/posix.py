"""The tests that need a POSIX feature, by that feature. They are skipped on Windows."""

NEEDS = {
    "symbolic links": [
        "test_daypacks_own_folders_are_not_indexed",
        "test_settings_and_links_lead_nowhere_outside",
        "test_no_secret_is_stored_or_returned",
        "test_a_users_link_and_mode_stay_but_a_project_cannot_link_outside",
        "test_secrets_are_at_most_named",
        "test_node_with_pnpm_s_links_and_type_declarations",
        "test_no_manifest_or_link_leads_out_of_the_project",
        "test_nothing_is_read_from_outside_the_root",
    ],
    "permission bits": [
        "test_a_database_that_was_read_only_when_it_was_opened_is_written_later",
        "test_only_the_user_can_read_what_is_stored_and_the_repository_is_untouched",
        "test_the_folder_of_the_payload_log_is_private_also_if_install_makes_it",
    ],
    "signals": [
        "test_a_file_that_keeps_stopping_workers_is_read_as_text",
        "test_a_text_larger_than_a_pipe_holds_is_parsed_although_its_worker_was_stopped",
        "test_faults_give_no_wrong_answer_hang_lost_row_or_orphan",
        "test_the_server_and_its_workers_end_with_the_client[SIGINT]",
        "test_the_server_and_its_workers_end_with_the_client[SIGKILL]",
    ],
    "named pipes in the file system": [
        "test_a_git_that_hangs_is_stopped",
        "test_odd_files_are_skipped_with_a_reason_and_the_rest_is_indexed",
    ],
    "scripts that start with #!": [
        "test_a_peer_is_asked_once_and_its_failures_are_kept",
        "test_nothing_that_the_repository_holds_or_names_is_run",
    ],
    "the time of a file's last change of status": [
        "test_an_edit_that_restores_size_and_time_is_seen",
    ],
    "replacing a file that is open": [
        "test_a_damaged_database_that_another_process_put_in_place_is_rebuilt",
        "test_a_late_write_by_another_process_is_not_believed[a rebuild begun]",
    ],
    "any character in a file's name": [
        "test_a_file_name_stays_text_in_a_diagram",
    ],
    "mounts": ["test_a_cache_on_a_full_or_read_only_disk_is_one_line"],
    "pseudo-terminals": ["test_a_progress_bar_is_drawn_on_a_terminal_only"],
}


def feature_needed_by(test):
    """Return the POSIX feature that a test, or this one case of it, needs. Return None if it needs none."""
    return next((feature for feature, names in NEEDS.items() if {test.name, test.originalname} & set(names)), None)
